package libraries

import (
	"math"

	"github.com/golang/geo/s2"
	"github.com/paulmach/orb/encoding/wkt"
	"github.com/paulmach/orb/planar"
)

// Area measures a flat shape that is given as well-known text.
//
//wasmudf:export
func Area(shape string) (float64, error) {
	parsed, err := wkt.Unmarshal(shape)
	if err != nil {
		return 0, err
	}
	return planar.Area(parsed), nil
}

// Kilometres is the distance between two places on a sphere of the Earth's size, to the nearest.
//
//wasmudf:export
func Kilometres(lat1, lng1, lat2, lng2 float64) int {
	const radius = 6371
	angle := s2.LatLngFromDegrees(lat1, lng1).Distance(s2.LatLngFromDegrees(lat2, lng2))
	return int(math.Round(angle.Radians() * radius))
}
