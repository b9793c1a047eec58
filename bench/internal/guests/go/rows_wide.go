package udfs

import (
	"iter"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Wide is a row of twenty numbers.
type Wide struct {
	Key   int32
	Col1  int32   `udf:"col_1"`
	Col2  float64 `udf:"col_2"`
	Col3  int32   `udf:"col_3"`
	Col4  float64 `udf:"col_4"`
	Col5  int32   `udf:"col_5"`
	Col6  float64 `udf:"col_6"`
	Col7  int32   `udf:"col_7"`
	Col8  float64 `udf:"col_8"`
	Col9  int32   `udf:"col_9"`
	Col10 float64 `udf:"col_10"`
	Col11 int32   `udf:"col_11"`
	Col12 float64 `udf:"col_12"`
	Col13 int32   `udf:"col_13"`
	Col14 float64 `udf:"col_14"`
	Col15 int32   `udf:"col_15"`
	Col16 float64 `udf:"col_16"`
	Col17 int32   `udf:"col_17"`
	Col18 float64 `udf:"col_18"`
	Col19 int32   `udf:"col_19"`
	Col20 float64 `udf:"col_20"`
}

// LastWide takes the rows that have no other use.
var LastWide Wide

//wasmudf:export
type CountWide struct{}

func (*CountWide) Rows(_ udf.Context, key int32, rows iter.Seq[Wide]) []Count {
	var n int32
	for row := range rows {
		LastWide = row
		n++
	}
	return []Count{{key, n}}
}

//wasmudf:export
type CountWideInit struct{ Initial udf.Value[int32] }

func (c *CountWideInit) InitialState(_ udf.Context, _ int32, row Wide) {
	LastWide = row
	n, _ := c.Initial.Get()
	c.Initial.Set(n + 1)
}

func (c *CountWideInit) Rows(_ udf.Context, key int32, rows iter.Seq[Wide]) []Count {
	var n int32
	for row := range rows {
		LastWide = row
		n++
	}
	initial, _ := c.Initial.Get()
	return []Count{{key, initial}, {key, n}}
}

//wasmudf:export
type IdentityWide struct{}

func (*IdentityWide) Rows(_ udf.Context, _ int32, rows iter.Seq[Wide]) iter.Seq[Wide] {
	return rows
}

//wasmudf:export
type IdentityWideInit struct{ IdentityWide }

func (*IdentityWideInit) InitialState(_ udf.Context, _ int32, row Wide) { LastWide = row }

//wasmudf:export
type RebuildWide struct{}

func (*RebuildWide) Rows(_ udf.Context, _ int32, rows iter.Seq[Wide]) iter.Seq[Wide] {
	return func(yield func(Wide) bool) {
		for row := range rows {
			rebuilt := Wide{
				Key: row.Key, Col1: row.Col1, Col2: row.Col2, Col3: row.Col3, Col4: row.Col4, Col5: row.Col5, Col6: row.Col6,
				Col7: row.Col7, Col8: row.Col8, Col9: row.Col9, Col10: row.Col10, Col11: row.Col11, Col12: row.Col12, Col13: row.Col13,
				Col14: row.Col14, Col15: row.Col15, Col16: row.Col16, Col17: row.Col17, Col18: row.Col18, Col19: row.Col19, Col20: row.Col20,
			}
			if !yield(rebuilt) {
				return
			}
		}
	}
}

//wasmudf:export
type RebuildWideInit struct{ RebuildWide }

func (*RebuildWideInit) InitialState(_ udf.Context, _ int32, row Wide) { LastWide = row }
