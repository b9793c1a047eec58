package libraries

import (
	"github.com/cespare/xxhash/v2"
	"github.com/spaolacci/murmur3"
)

//wasmudf:export
func Xxhash(text string) uint64 { return xxhash.Sum64String(text) }

//wasmudf:export
func Murmur(text string) uint32 { return murmur3.Sum32([]byte(text)) }
