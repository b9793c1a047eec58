package udf

// Null is the value of Arrow's null type, in which every row is null.
type Null struct{}
