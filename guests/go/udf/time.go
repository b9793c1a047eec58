package udf

import (
	"strconv"
	"time"
)

const secondsPerDay = 24 * 60 * 60

// Date is a day of the calendar, counted from 1970-01-01. Add and compare dates as integers.
type Date int32

// DateOf is the day that t is on, in t's zone. It panics if that is out of a Date's range, which is
// over five million years either way.
func DateOf(t time.Time) Date {
	year, month, day := t.Date()
	days := time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay
	if int64(Date(days)) != days {
		panic("udf.DateOf: the year " + strconv.Itoa(year) + " is out of range")
	}
	return Date(days)
}

// Time is the day's midnight in UTC.
func (d Date) Time() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// String is the date as in "2024-01-31".
func (d Date) String() string { return d.Time().Format(time.DateOnly) }

// TimeOfDay is what a clock shows, as the time since midnight: TimeOfDay(9*time.Hour) is 09:00. It
// is valid from 0 up to, but not including, 24 hours.
type TimeOfDay time.Duration

// String is the time as in "13:45:10.25". One that is not valid is written as a duration.
func (t TimeOfDay) String() string {
	if t < 0 || time.Duration(t) >= 24*time.Hour {
		return time.Duration(t).String()
	}
	return time.Unix(0, int64(t)).UTC().Format("15:04:05.999999999")
}

// Interval is a span of the calendar. Its parts do not carry into each other, as months and days
// vary in length.
type Interval struct {
	Months, Days int32
	Time         time.Duration
}

// String is the interval as in "1mo2d3h0m0s".
func (i Interval) String() string {
	return strconv.Itoa(int(i.Months)) + "mo" + strconv.Itoa(int(i.Days)) + "d" + i.Time.String()
}
