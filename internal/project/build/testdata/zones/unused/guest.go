// Package unused comes near to asking for a zone in three ways.
package unused

import (
	"time"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

func NeverCalled() (*time.Location, error) { return time.LoadLocation("Europe/Oslo") }

//wasmudf:export at:zone=+01:00
func Hour(at time.Time) int { return at.Hour() }

func Same(in udf.Schema) udf.Schema { return in }

//wasmudf:export schema=Same
func Checked(_ struct{}, group udf.Batch) (udf.Batch, error) {
	_, err := udf.Get[string](group, "name")
	return group, err
}
