// Package faulty has functions that misbehave.
package faulty

import "fmt"

// Spin never returns for a positive n.
//
//wasmudf:export
func Spin(n int64) int64 {
	for n > 0 {
		n = n%1000 + 1
	}
	return n
}

// Double panics on 13.
//
//wasmudf:export
func Double(n int64) int64 {
	if n == 13 {
		panic("unlucky \x1b[2J")
	}
	return 2 * n
}

var hoard [][]byte

// Hog allocates without end.
//
//wasmudf:export
func Hog(n int64) int64 {
	for n > 0 {
		hoard = append(hoard, make([]byte, 1<<20))
	}
	return n
}

// Chat prints its argument.
//
//wasmudf:export
func Chat(n int64) int64 {
	fmt.Println("saw", n)
	return n
}
