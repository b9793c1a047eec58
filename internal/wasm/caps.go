package wasm

// PageSize is the size of a page of guest memory.
const PageSize = 64 << 10

// MaxPages is one page short of 4 GiB, because wazero keeps a memory's length in 32 bits.
const MaxPages = 1<<16 - 1

// These caps bound what compiling a module costs, and what an instance holds outside its memory.
// Compile time is about quadratic in the blocks of a function.
const (
	maxModule         = 64 << 20
	maxCode           = 40 << 20
	maxTypes          = 10_000
	maxTypeValues     = 1_000
	maxImports        = 1_000
	maxExports        = 100_000
	maxFunctions      = 100_000
	maxTables         = 100
	maxTableEntries   = 1_000_000 // over all tables, and again over all element segments
	maxGlobals        = 10_000
	maxMutableGlobals = 256 // wazero compiles a reload of each after every call
	maxSegments       = 100_000

	maxBody         = 1 << 20
	maxBlocks       = 20_000
	maxLoopDepth    = 100
	maxLocals       = 49_999 // wasmtime takes 50,000, and the meter adds one
	maxBlocksLocals = 2_000_000

	maxTotalLocals   = 5_000_000
	maxBlocksSquared = 1_000_000_000
)
