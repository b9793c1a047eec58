package udfs

import (
	"iter"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Numeric is a row of five numbers.
type Numeric struct {
	Key  int32
	Col1 int32   `udf:"col_1"`
	Col2 float64 `udf:"col_2"`
	Col3 int32   `udf:"col_3"`
	Col4 float64 `udf:"col_4"`
	Col5 int32   `udf:"col_5"`
}

// LastNumeric takes the rows that have no other use.
var LastNumeric Numeric

//wasmudf:export
type CountNumeric struct{}

func (*CountNumeric) Rows(_ udf.Context, key int32, rows iter.Seq[Numeric]) []Count {
	var n int32
	for row := range rows {
		LastNumeric = row
		n++
	}
	return []Count{{key, n}}
}

//wasmudf:export
type CountNumericInit struct{ Initial udf.Value[int32] }

func (c *CountNumericInit) InitialState(_ udf.Context, _ int32, row Numeric) {
	LastNumeric = row
	n, _ := c.Initial.Get()
	c.Initial.Set(n + 1)
}

func (c *CountNumericInit) Rows(_ udf.Context, key int32, rows iter.Seq[Numeric]) []Count {
	var n int32
	for row := range rows {
		LastNumeric = row
		n++
	}
	initial, _ := c.Initial.Get()
	return []Count{{key, initial}, {key, n}}
}

//wasmudf:export
type IdentityNumeric struct{}

func (*IdentityNumeric) Rows(_ udf.Context, _ int32, rows iter.Seq[Numeric]) iter.Seq[Numeric] {
	return rows
}

//wasmudf:export
type IdentityNumericInit struct{ IdentityNumeric }

func (*IdentityNumericInit) InitialState(_ udf.Context, _ int32, row Numeric) { LastNumeric = row }

//wasmudf:export
type RebuildNumeric struct{}

func (*RebuildNumeric) Rows(_ udf.Context, _ int32, rows iter.Seq[Numeric]) iter.Seq[Numeric] {
	return func(yield func(Numeric) bool) {
		for row := range rows {
			rebuilt := Numeric{Key: row.Key, Col1: row.Col1, Col2: row.Col2, Col3: row.Col3, Col4: row.Col4, Col5: row.Col5}
			if !yield(rebuilt) {
				return
			}
		}
	}
}

//wasmudf:export
type RebuildNumericInit struct{ RebuildNumeric }

func (*RebuildNumericInit) InitialState(_ udf.Context, _ int32, row Numeric) { LastNumeric = row }
