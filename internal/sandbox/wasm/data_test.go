package wasm

import (
	"fmt"
	"testing"
)

func TestJoiningData(t *testing.T) {
	segment := func(address uint32, content string) dataSegment { return dataSegment{address, []byte(content)} }
	for want, segments := range map[string][]dataSegment{
		"[{3 [1 0 0 2 3]} {999 [4]}]": {segment(6, "\x02"), segment(999, "\x04"), segment(3, "\x01"), segment(7, "\x03")},
		"[]":                          {segment(4, "later"), segment(0, "first")},
	} {
		if got := fmt.Sprint(newRewriter(&module{data: segments}).joinedData()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
