// Package broken does not compile.
package broken

//wasmudf:export
func Wrong(n int64) int64 { return missing }
