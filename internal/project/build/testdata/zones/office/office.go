//go:build office

// Package office stands for a library that loads a zone as it is initialised.
package office

import "time"

var Zone, Err = time.LoadLocation("Europe/Oslo")
