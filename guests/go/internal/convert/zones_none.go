//go:build wasip1 && !timetzdata

package convert

import (
	"errors"
	"time"
)

// namedZone leaves time.LoadLocation out of a module that has no zones. The build would take it for
// the guest's own call, and add them to every guest that reads a udf.Batch.
func namedZone(string) (*time.Location, error) { return nil, errors.ErrUnsupported }
