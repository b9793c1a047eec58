package libraries

import (
	"time"

	"github.com/araddon/dateparse"
	"github.com/robfig/cron/v3"
)

// ParseDate reads a date in any common layout, as the clocks of a zone show it.
//
//wasmudf:export
func ParseDate(text, zone string) (time.Time, error) {
	location, err := time.LoadLocation(zone)
	if err != nil {
		return time.Time{}, err
	}
	return dateparse.ParseIn(text, location)
}

// NextRun is the first time of a cron schedule after another.
//
//wasmudf:export
func NextRun(schedule string, after time.Time) (time.Time, error) {
	parsed, err := cron.ParseStandard(schedule)
	if err != nil {
		return time.Time{}, err
	}
	return parsed.Next(after), nil
}
