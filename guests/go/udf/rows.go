package udf

// Rows is all rows of one group. As a parameter's type it asks for whole groups, where a plain
// slice would be a list. The function owns it, and may sort, change or return it.
type Rows[T any] []T
