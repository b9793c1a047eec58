// Package udf holds the types that wasmudf functions take and give.
//
// A function is plain Go with a directive above it. Its signature decides how it is called:
//
//	//wasmudf:export
//	func Total(batches iter.Seq[udf.Column[int64]]) int64
//
// Everything here also works outside WebAssembly, so ordinary unit tests can call such functions.
// Whatever a function receives stays valid for as long as it is kept. docs/go.md is the manual.
package udf
