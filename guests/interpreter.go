package guests

import "embed"

// Interpreter holds the recipe of the Python interpreter and the C code that is linked into it.
// Its layout may change with any release.
//
//go:embed python/interpreter python/native
var Interpreter embed.FS
