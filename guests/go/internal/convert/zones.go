//go:build !wasip1 || timetzdata

package convert

import "time"

func namedZone(name string) (*time.Location, error) { return time.LoadLocation(name) }
