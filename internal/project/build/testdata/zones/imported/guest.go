// Package imported reads a column in whatever zone it has.
package imported

import (
	"time"
	_ "time/tzdata"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

func Same(in udf.Schema) udf.Schema { return in }

//wasmudf:export schema=Same
func Checked(_ struct{}, group udf.Batch) (udf.Batch, error) {
	_, err := udf.Get[time.Time](group, "at")
	return group, err
}
