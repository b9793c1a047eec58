// Package udfs is the Go guest of the benchmarks.
//
// Each rows_*.go file has the same six stateful functions for one schema. Where a function has no
// use for a row, it stores it in a variable, so that the compiler cannot skip building it.
package udfs

// Count is how many rows a key has in one input.
type Count struct{ Key, N int32 }
