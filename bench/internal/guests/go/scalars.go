package udfs

// GCD32 is Euclid's algorithm.
//
//wasmudf:export name=gcd32
func GCD32(a, b int32) int32 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// GCD64 is Euclid's algorithm.
//
//wasmudf:export name=gcd64
func GCD64(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// Hash is 64-bit FNV-1a.
//
//wasmudf:export
func Hash(text string) uint64 {
	hash := uint64(0xcbf29ce484222325)
	for i := range len(text) {
		hash = (hash ^ uint64(text[i])) * 0x100000001b3
	}
	return hash
}

// Add is a + b.
//
//wasmudf:export
func Add(a, b int32) int32 { return a + b }

// Twice is 2 * n.
//
//wasmudf:export
func Twice(n int64) int64 { return 2 * n }

// PlusOne is n + 1.
//
//wasmudf:export
func PlusOne(n int64) int64 { return n + 1 }
