package dependency

import (
	"time"

	"github.com/wasmudf/wasmudf/internal/project/build/testdata/zones/office"
)

//wasmudf:export
func Clock(seconds int64) (string, error) {
	if office.Err != nil {
		return "", office.Err
	}
	return time.Unix(seconds, 0).In(office.Zone).Format("15:04 MST"), nil
}
