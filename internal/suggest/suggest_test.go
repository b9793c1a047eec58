package suggest

import (
	"slices"
	"strings"
	"testing"
)

func itself(name string) string { return name }

func TestClosest(t *testing.T) {
	known := []string{"a", "id", "name", "prices", "price", "weighted_mean", "Order Date", "\ufeffzip", "größe", "col1", "col2", "", "_"}
	for name, want := range map[string]string{
		"A":            "a",
		"Price":        "price",
		" price ":      "price",
		"prce":         "price",
		"pricess":      "prices",
		"naem":         "name",
		"WeightedMean": "weighted_mean",
		"weigted-maen": "weighted_mean",
		"order_date":   "Order Date",
		"zip":          "\ufeffzip",
		"GRÖSE":        "größe",
		"col3":         "col1",
		"b":            "",
		"ts":           "",
		"volume":       "",
		"mean":         "",
		"":             "",
		"-":            "",
		"\xff\xfe":     "",
	} {
		if got := closest(name, known, itself); got != want {
			t.Errorf("for %q got %q, want %q", name, got, want)
		}
	}
}

func TestHintQuotes(t *testing.T) {
	if got, want := Hint("price", []string{"price\x1b"}, itself), ` (did you mean "price\x1b"?)`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := Hint("price", nil, itself); got != "" {
		t.Errorf("got %q with no names", got)
	}
}

func TestWorkIsBounded(t *testing.T) {
	huge := strings.Repeat("x", 1<<20)
	if got := closest(huge+"a", []string{huge + "b"}, itself); got != "" {
		t.Error("huge names were compared")
	}

	looked := 0
	closest("price", make([]struct{}, 10*maxNames), func(struct{}) string { looked++; return "other" })
	if looked != maxNames {
		t.Errorf("looked at %d names, want %d", looked, maxNames)
	}

	// Once the budget is spent, only a difference of case or separators is found.
	name := strings.Repeat("a", maxBytes)
	far := slices.Repeat([]string{strings.Repeat("b", maxBytes)}, maxCells/maxBytes/maxBytes+1)
	if got := closest(name, append(far, name[1:]), itself); got != "" {
		t.Error("names were compared beyond the budget")
	}
	if upper := strings.ToUpper(name); closest(name, append(far, upper), itself) != upper {
		t.Error("a difference of case was missed")
	}
}
