// Events is an example guest: it turns a column of JSON into typed columns and rows.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Event is something that a user did in a shop.
type Event struct {
	Type   string    `json:"type"`
	At     time.Time `json:"at"`
	UserID *int64    `json:"user_id"` // null for a visitor who is not signed in
	Tags   []string  `json:"tags"`
}

// Parse reads an event. One without a type or a time is an error.
//
//wasmudf:export
func Parse(payload string) (Event, error) {
	var e Event
	if err := json.Unmarshal([]byte(payload), &e); err != nil {
		return Event{}, fmt.Errorf("not an event: %w", err)
	}
	if e.Type == "" || e.At.IsZero() {
		return Event{}, errors.New("an event needs a type and a time")
	}
	return e, nil
}

// Item is a line of an order.
type Item struct {
	SKU      string
	Quantity int64
	Total    udf.Decimal `udf:",precision=12,scale=2"`
}

// Items gives a row for each item of an event, with its total rounded to cents.
//
//wasmudf:export
func Items(payload string) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		var order struct{ Items []line }
		if err := json.Unmarshal([]byte(payload), &order); err != nil {
			yield(Item{}, fmt.Errorf("not an event: %w", err))
			return
		}
		for _, l := range order.Items {
			if item, err := l.item(); !yield(item, err) || err != nil {
				return
			}
		}
	}
}

// line is an item as the JSON has it. Its price never passes through a float.
type line struct {
	SKU      string
	Quantity int64
	Price    json.Number
}

func (l line) item() (Item, error) {
	price, err := udf.ParseDecimal(l.Price.String())
	if err != nil {
		return Item{}, fmt.Errorf("the price of %s: %w", l.SKU, err)
	}
	total, err := price.Mul(udf.NewDecimal(l.Quantity, 0))
	return Item{l.SKU, l.Quantity, total.Round(2)}, err
}

// A guest may be any package. This one is main only so that other modules cannot import it.
func main() {}
