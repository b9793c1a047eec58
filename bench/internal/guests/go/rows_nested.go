package udfs

import (
	"iter"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Inner is a struct within a row.
type Inner struct {
	Col0 int32  `udf:"col_0"`
	Col1 string `udf:"col_1"`
	Col2 []byte `udf:"col_2"`
}

// Nested is a row of two numbers and two structs.
type Nested struct {
	Key  int32
	Col1 int32 `udf:"col_1"`
	Col2 Inner `udf:"col_2"`
	Col3 int32 `udf:"col_3"`
	Col4 Inner `udf:"col_4"`
}

// LastNested takes the rows that have no other use.
var LastNested Nested

//wasmudf:export
type CountNested struct{}

func (*CountNested) Rows(_ udf.Context, key int32, rows iter.Seq[Nested]) []Count {
	var n int32
	for row := range rows {
		LastNested = row
		n++
	}
	return []Count{{key, n}}
}

//wasmudf:export
type CountNestedInit struct{ Initial udf.Value[int32] }

func (c *CountNestedInit) InitialState(_ udf.Context, _ int32, row Nested) {
	LastNested = row
	n, _ := c.Initial.Get()
	c.Initial.Set(n + 1)
}

func (c *CountNestedInit) Rows(_ udf.Context, key int32, rows iter.Seq[Nested]) []Count {
	var n int32
	for row := range rows {
		LastNested = row
		n++
	}
	initial, _ := c.Initial.Get()
	return []Count{{key, initial}, {key, n}}
}

//wasmudf:export
type IdentityNested struct{}

func (*IdentityNested) Rows(_ udf.Context, _ int32, rows iter.Seq[Nested]) iter.Seq[Nested] {
	return rows
}

//wasmudf:export
type IdentityNestedInit struct{ IdentityNested }

func (*IdentityNestedInit) InitialState(_ udf.Context, _ int32, row Nested) { LastNested = row }

//wasmudf:export
type RebuildNested struct{}

func (*RebuildNested) Rows(_ udf.Context, _ int32, rows iter.Seq[Nested]) iter.Seq[Nested] {
	return func(yield func(Nested) bool) {
		for row := range rows {
			rebuilt := Nested{Key: row.Key, Col1: row.Col1, Col2: row.Col2, Col3: row.Col3, Col4: row.Col4}
			if !yield(rebuilt) {
				return
			}
		}
	}
}

//wasmudf:export
type RebuildNestedInit struct{ RebuildNested }

func (*RebuildNestedInit) InitialState(_ udf.Context, _ int32, row Nested) { LastNested = row }
