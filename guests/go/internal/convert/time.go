// Package convert goes between Go's values and those in Arrow's buffers. A false result means that
// the value does not fit. Generated code and udf.Batch share it, so that they agree.
package convert

import (
	"errors"
	"math"
	"strings"
	"sync"
	"time"
)

const millisPerDay = 24 * 60 * 60 * 1000

// Unit is the unit of a time, timestamp or duration, given its format.
func Unit(format string) time.Duration {
	return [...]time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}[strings.IndexByte("smun", format[2])]
}

// FromTimestamp gives a time in the local zone.
func FromTimestamp(v int64, unit time.Duration) time.Time {
	perSecond := int64(time.Second / unit)
	return time.Unix(v/perSecond, v%perSecond*int64(unit))
}

// FitsTime reports whether a time.Time can hold that many seconds since 1970. It counts from an
// earlier year, so both ends are out of its reach.
func FitsTime(seconds int64) bool { return seconds > -1<<62 && seconds < 1<<62 }

// ToTimestamp drops what is finer than unit.
func ToTimestamp(seconds int64, nanos int, unit time.Duration) (int64, bool) {
	perSecond := int64(time.Second / unit)
	v := seconds*perSecond + int64(nanos)/int64(unit)
	// In the first and the last second of the range, an overflow shows in the sign.
	return v, seconds <= math.MaxInt64/perSecond && seconds >= -math.MaxInt64/perSecond-1 && v^seconds >= 0
}

// WallSeconds is the seconds since 1970 that t's clock would show if it stood in UTC.
func WallSeconds(t time.Time) int64 {
	_, offset := t.Zone()
	return t.Unix() + int64(offset)
}

// FromUnits gives the nanoseconds of a duration or a time of day.
func FromUnits(v int64, unit time.Duration) (int64, bool) {
	return v * int64(unit), v <= math.MaxInt64/int64(unit) && v >= math.MinInt64/int64(unit)
}

// ToTimeOfDay drops what is finer than unit.
func ToTimeOfDay(nanos int64, unit time.Duration) (int64, bool) {
	return nanos / int64(unit), uint64(nanos) < uint64(24*time.Hour)
}

// FromDate64 gives days, for milliseconds that are whole days.
func FromDate64(millis int64) (int32, bool) {
	days := int32(millis / millisPerDay)
	return days, ToDate64(days) == millis
}

// ToDate64 gives milliseconds.
func ToDate64(days int32) int64 { return int64(days) * millisPerDay }

// DayTime is the layout of an interval of days and milliseconds.
type DayTime struct{ Days, Millis int32 }

// ToDayTime drops what is finer than a millisecond.
func ToDayTime(months, days int32, nanos int64) (DayTime, bool) {
	millis := nanos / int64(time.Millisecond)
	return DayTime{days, int32(millis)}, months == 0 && int64(int32(millis)) == millis
}

var zones struct {
	sync.Mutex
	byName map[string]*time.Location
}

// Zone finds a timestamp's zone: a name or an offset. With none, clocks are read as in UTC. Each
// name always gives the same pointer, so equal times from two columns are == too.
func Zone(name string) (*time.Location, error) {
	zones.Lock()
	defer zones.Unlock()
	if zone := zones.byName[name]; zone != nil {
		return zone, nil
	}
	zone, err := loadZone(name)
	if err == nil {
		if zones.byName == nil {
			zones.byName = map[string]*time.Location{}
		}
		zones.byName[name] = zone
	}
	return zone, err
}

func loadZone(name string) (*time.Location, error) {
	switch {
	case name == "" || name == "UTC":
		return time.UTC, nil
	case name[0] == '+' || name[0] == '-':
		for _, layout := range []string{"-07:00", "-0700", "-07"} {
			if t, err := time.Parse(layout, name); err == nil {
				_, offset := t.Zone()
				return time.FixedZone(name, offset), nil
			}
		}
	case name != "Local":
		if zone, err := namedZone(name); err == nil {
			return zone, nil
		}
	}
	return nil, errors.New("unknown time zone " + name)
}
