package job

import (
	"errors"
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/wasmudf/wasmudf/handlers"
)

// Range is a window's two offsets from the row's value.
type Range struct{ frame *handlers.Frame }

func (r *Range) UnmarshalJSON(data []byte) error { return setJSON(r, data, "") }

func (r *Range) Set(text string) error {
	fromText, toText, _ := strings.Cut(strings.ToLower(text), ":")
	from, err := rangeOffset(strings.TrimSpace(fromText))
	if err != nil {
		return err
	}
	to, err := rangeOffset(strings.TrimSpace(toText))
	if err == nil {
		r.frame = &handlers.Frame{Range: &handlers.Range{From: from, To: to}}
	}
	return err
}

var (
	numberPattern = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?$`)
	// time.ParseDuration has no days or weeks.
	lengthPattern = regexp.MustCompile(`^([-+]?)((?:\d+(?:\.\d+)?(?:ns|us|ms|[smhdw]))+)$`)
	termPattern   = regexp.MustCompile(`([\d.]+)([a-z]+)`)
	timeUnits     = map[string]time.Duration{
		"ns": time.Nanosecond, "us": time.Microsecond, "ms": time.Millisecond, "s": time.Second,
		"m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour,
	}
)

// rangeOffset gives one as handlers.Range has it.
func rangeOffset(text string) (any, error) {
	if text == "unbounded" {
		return nil, nil
	}
	if numberPattern.MatchString(text) {
		number, _ := new(big.Rat).SetString(text)
		return number, nil
	}
	match := lengthPattern.FindStringSubmatch(text)
	if match == nil {
		return nil, errors.New(`it must be two offsets from the row's value, such as -7d:0 or -10:10; each is a number, "unbounded", ` +
			`or a time in ns, us, ms, s, m, h, d or w (months and years have no fixed length)`)
	}
	total := new(big.Rat)
	for _, term := range termPattern.FindAllStringSubmatch(match[2], -1) {
		number, _ := new(big.Rat).SetString(match[1] + term[1])
		total.Add(total, number.Mul(number, big.NewRat(int64(timeUnits[term[2]]), 1)))
	}
	if !total.IsInt() || !total.Num().IsInt64() {
		return nil, errors.New("a time in it must be whole nanoseconds, and under 292 years")
	}
	return time.Duration(total.Num().Int64()), nil
}
