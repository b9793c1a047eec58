package wire

// Field offsets and size of a BindRequest.
const (
	RequestFunction       = 4
	RequestFlags          = 8
	RequestBatchRows      = 12
	RequestBatchBytes     = 16
	RequestTimeMode       = 20
	RequestMemoryLimit    = 24
	RequestInput          = 32
	RequestRight          = 36
	RequestInitial        = 40
	RequestKey            = 44
	RequestConstants      = 48
	RequestProcessingTime = 56
	RequestWatermark      = 64
	RequestLocalZone      = 72
	RequestSessionZone    = 80
	RequestSize           = 88
)

// RequestFlagFailFast, in a BindRequest, says that the first row error ends the run.
const RequestFlagFailFast = 1

// Field offsets and size of a BindReply.
const (
	ReplyHandle = 4
	ReplyResult = 8
	ReplySize   = 12
)

// Field offsets and size of a Batch.
const (
	BatchFlags       = 4
	BatchRows        = 8
	BatchGroupCount  = 12
	BatchFirstGroup  = 16
	BatchGroupStarts = 24
	BatchGroupEnds   = 28
	BatchFirstRow    = 32
	BatchKeys        = 40
	BatchSize        = 48
)

// BatchFlagUnfinished, in a Batch, says that the last group goes on in the next batch.
const BatchFlagUnfinished = 1

// Field offsets and size of an Emit, and the size of a RowError.
const (
	EmitRows       = 4
	EmitParents    = 8
	EmitErrorCount = 12
	EmitErrors     = 16
	EmitSize       = 20
	RowErrorSize   = 12
)

// Field offsets and size of an ArrowSchema on wasm32.
const (
	SchemaFormat     = 0
	SchemaName       = 4
	SchemaMetadata   = 8
	SchemaFlags      = 16
	SchemaChildCount = 24
	SchemaChildren   = 32
	SchemaDictionary = 36
	SchemaSize       = 48
)

// Flags of an ArrowSchema.
const (
	SchemaFlagNullable   = 2
	SchemaFlagKeysSorted = 4
)

// Field offsets and size of an ArrowArray on wasm32.
const (
	ArrayLength      = 0
	ArrayNullCount   = 8
	ArrayOffset      = 16
	ArrayBufferCount = 24
	ArrayChildCount  = 32
	ArrayBuffers     = 40
	ArrayChildren    = 44
	ArrayDictionary  = 48
	ArraySize        = 64
)
