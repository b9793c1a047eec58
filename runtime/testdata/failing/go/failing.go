// A guest whose functions panic some calls down.
package main

import "strings"

// Nested panics in the standard library.
//
//wasmudf:export
func Nested(n int64) string { return outer(int(n)) }

func outer(n int) string { return inner(n) + "." }

func inner(n int) string { return strings.Repeat("x", 2-n) }

// Recursive panics at the bottom of a deep recursion.
//
//wasmudf:export
func Recursive(n int64) int64 { return descend(n) }

func descend(n int64) int64 {
	if n == 0 {
		panic("the bottom")
	}
	return descend(n-1) + 1
}
