package job

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/wasmudf/wasmudf/handlers"
)

func TestSizes(t *testing.T) {
	for text, want := range map[string]Size{
		"256MiB": 256 << 20, "1.5g": 3 << 29, "2 MB": 2e6, "4096": 4096,
		"": 0, "0": 0, "-1MiB": 0, "1MiBs": 0, "99999999TiB": 0,
	} {
		var got Size
		if err := got.Set(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
}

func TestRanges(t *testing.T) {
	for text, want := range map[string]string{
		"-7d:0": "{-168h0m0s 0/1}", "-1H30m : +1.5w": "{-1h30m0s 252h0m0s}", "unbounded:-.1": "{<nil> -1/10}", "-1e3:Unbounded": "{-1000/1 <nil>}",
		"": "", "5": "", "1:2:3": "", "-1mo:0": "", "-1y:0": "", "0.5ns:0": "", "0:20000w": "", "1/2:1": "", "nan:0": "", "0:1e9999": "",
	} {
		var r Range
		got := ""
		if r.Set(text) == nil {
			got = fmt.Sprint(*r.frame.Range)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestOptionsInJSON(t *testing.T) {
	for text, want := range map[string]*Spec{
		`{"keep": []}`:                   {Keep: []string{}},
		`{"workers": 3}`:                 {Workers: 3},
		`{"group_memory": 1e9}`:          {GroupMemory: 1e9},
		`{"group_memory": "1KiB"}`:       {GroupMemory: 1024},
		`{"frame": [null, -1]}`:          {Frame: Frame{&handlers.Frame{From: handlers.UnboundedPreceding, To: -1}}},
		`{"frame": "0:unbounded"}`:       {Frame: Frame{&handlers.Frame{To: handlers.UnboundedFollowing}}},
		`{"watermark_delay": 0}`:         {State: State{WatermarkDelay: Delay{0, true}}},
		`{"watermark_delay": 1e-05}`:     {State: State{WatermarkDelay: Delay{10 * time.Microsecond, true}}},
		`{"watermark_delay": "2m"}`:      {State: State{WatermarkDelay: Delay{2 * time.Minute, true}}},
		`{"batch_id": 9007199254740993}`: {State: State{BatchID: BatchID{new(int64(9007199254740993))}}},
		`{"workers": 0}`:                 nil,
		`{"workers": 1.5}`:               nil,
		`{"workers": true}`:              nil,
		`{"frame": [1]}`:                 nil,
		`{"watermark_delay": -1}`:        nil,
		`{"batch_id": -1}`:               nil,
		`{"state": ""}`:                  nil,
		`{"processing_time": "noon"}`:    nil,
	} {
		got := new(Spec)
		if err := json.Unmarshal([]byte(text), got); (err != nil) != (want == nil) || err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestMessagesNameOptionsAsTheUserDoes(t *testing.T) {
	for naming, want := range map[Naming]string{
		Flags:    "--event-time and --watermark-delay go together",
		Keywords: "event_time= and watermark_delay= go together",
	} {
		spec := Spec{State: State{EventTime: "ts"}, Naming: naming}
		if err := spec.Check(); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
