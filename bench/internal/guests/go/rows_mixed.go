package udfs

import (
	"iter"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Mixed is a row of numbers, text, bytes and a flag.
type Mixed struct {
	Key  int32
	Col1 int32  `udf:"col_1"`
	Col2 string `udf:"col_2"`
	Col3 []byte `udf:"col_3"`
	Col4 bool   `udf:"col_4"`
	Col5 int32  `udf:"col_5"`
}

// LastMixed takes the rows that have no other use.
var LastMixed Mixed

//wasmudf:export
type CountMixed struct{}

func (*CountMixed) Rows(_ udf.Context, key int32, rows iter.Seq[Mixed]) []Count {
	var n int32
	for row := range rows {
		LastMixed = row
		n++
	}
	return []Count{{key, n}}
}

//wasmudf:export
type CountMixedInit struct{ Initial udf.Value[int32] }

func (c *CountMixedInit) InitialState(_ udf.Context, _ int32, row Mixed) {
	LastMixed = row
	n, _ := c.Initial.Get()
	c.Initial.Set(n + 1)
}

func (c *CountMixedInit) Rows(_ udf.Context, key int32, rows iter.Seq[Mixed]) []Count {
	var n int32
	for row := range rows {
		LastMixed = row
		n++
	}
	initial, _ := c.Initial.Get()
	return []Count{{key, initial}, {key, n}}
}

//wasmudf:export
type IdentityMixed struct{}

func (*IdentityMixed) Rows(_ udf.Context, _ int32, rows iter.Seq[Mixed]) iter.Seq[Mixed] {
	return rows
}

//wasmudf:export
type IdentityMixedInit struct{ IdentityMixed }

func (*IdentityMixedInit) InitialState(_ udf.Context, _ int32, row Mixed) { LastMixed = row }

//wasmudf:export
type RebuildMixed struct{}

func (*RebuildMixed) Rows(_ udf.Context, _ int32, rows iter.Seq[Mixed]) iter.Seq[Mixed] {
	return func(yield func(Mixed) bool) {
		for row := range rows {
			rebuilt := Mixed{Key: row.Key, Col1: row.Col1, Col2: row.Col2, Col3: row.Col3, Col4: row.Col4, Col5: row.Col5}
			if !yield(rebuilt) {
				return
			}
		}
	}
}

//wasmudf:export
type RebuildMixedInit struct{ RebuildMixed }

func (*RebuildMixedInit) InitialState(_ udf.Context, _ int32, row Mixed) { LastMixed = row }
