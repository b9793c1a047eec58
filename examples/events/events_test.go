package main

import (
	"strings"
	"testing"
)

func TestParseRefusesWhatIsNoEvent(t *testing.T) {
	for payload, want := range map[string]string{
		`[]`:                                "not an event",
		`{"type": "view", "at": "at noon"}`: "not an event",
		`{"type": "view"}`:                  "needs a type and a time",
	} {
		if _, err := Parse(payload); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%s) gave the error %v, want %q", payload, err, want)
		}
	}
}

func TestItemsStopAtABadPrice(t *testing.T) {
	var got []string
	for item, err := range Items(`{"items": [{"sku": "tea", "quantity": 3, "price": 0.1}, {"sku": "pot"}, {"price": 1}]}`) {
		if err != nil {
			got = append(got, err.Error())
		} else {
			got = append(got, item.SKU)
		}
	}
	if len(got) != 2 || got[0] != "tea" || !strings.HasPrefix(got[1], "the price of pot") {
		t.Errorf("got %q", got)
	}
}
