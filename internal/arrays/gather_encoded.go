package arrays

import (
	"cmp"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/types"
)

// decode turns runs over dictionary or run-end arrays into runs over their values.
func decode(sources []arrow.ArrayData, runs []Run) (values []arrow.ArrayData, decoded []Run, ok bool) {
	switch t := Storage(sources[0].DataType()).(type) {
	case *arrow.DictionaryType:
		eachEntry(t, sources, splitNulls(sources, runs), func(source int32, entry int) {
			decoded = AppendRun(decoded, source, entry, 1)
		})
		return dictionaries(sources), decoded, true
	case *arrow.RunEndEncodedType:
		eachValue(sources, runs, func(source int32, value, n int) {
			for range n {
				decoded = AppendRun(decoded, source, value, 1)
			}
		})
		return childrenAt(sources, 1), decoded, true
	}
	return nil, nil, false
}

func dictionaries(sources []arrow.ArrayData) []arrow.ArrayData {
	values := make([]arrow.ArrayData, len(sources))
	for i, source := range sources {
		values[i] = source.Dictionary()
	}
	return values
}

// eachEntry visits the dictionary index of each row. The nulls of runs have been split off.
func eachEntry(t *arrow.DictionaryType, sources []arrow.ArrayData, runs []Run, visit func(source int32, entry int)) {
	indices := make([]func(int) int, len(sources))
	for _, r := range runs {
		if r.Source >= 0 && indices[r.Source] == nil {
			indices[r.Source] = integers(sources[r.Source], 1, t.IndexType.ID())
		}
		for row := r.Start; row < r.end(); row++ {
			if r.Source < 0 {
				visit(r.Source, 0)
			} else {
				visit(r.Source, indices[r.Source](row))
			}
		}
	}
}

// eachValue visits each stretch of n rows that share one value of a run-end array.
func eachValue(sources []arrow.ArrayData, runs []Run, visit func(source int32, value, n int)) {
	for _, r := range runs {
		if r.Source < 0 {
			visit(r.Source, 0, int(r.Len))
			continue
		}
		source := sources[r.Source]
		endData := source.Children()[0]
		ends := integers(endData, 1, endData.DataType().ID())
		row, last := source.Offset()+r.Start, source.Offset()+r.end()
		value := sort.Search(endData.Len(), func(i int) bool { return ends(i) > row })
		for ; row < last; value++ {
			end := min(ends(value), last)
			visit(r.Source, value, end-row)
			row = end
		}
	}
}

func (p *Parts) gatherRunEnds(t *arrow.RunEndEncodedType, sources []arrow.ArrayData, runs []Run) error {
	var values []Run
	var ends []int
	at := 0
	eachValue(sources, runs, func(source int32, value, n int) {
		at += n
		values, ends = AppendRun(values, source, value, 1), append(ends, at)
	})
	if !fits(at, t.RunEnds().ID()) {
		return ErrOverflow
	}
	endParts := Parts{Mem: p.Mem}
	defer endParts.Release()
	endParts.Skip()
	endParts.addIntegers(t.RunEnds().ID(), ends)
	p.Skip()
	p.Children = append(p.Children, endParts.Finish(t.RunEnds(), len(ends)))
	return p.gatherChild(t.Encoded(), sources, values)
}

// gatherDictionary keeps the dictionary if the sources share it, and otherwise builds one from the
// entries in use.
func gatherDictionary(mem memory.Allocator, to arrow.DataType, t *arrow.DictionaryType, sources []arrow.ArrayData, runs []Run) (arrow.ArrayData, error) {
	runs = slices.Clone(runs)
	for i := range runs {
		// A dictionary need not have a blank entry.
		runs[i].Source = max(runs[i].Source, Null)
	}
	rows := total(runs)
	p := Parts{Mem: mem}
	defer p.Release()
	p.addValidity(runs, rows)

	all := dictionaries(sources)
	var dictionary arrow.ArrayData
	if len(all) > 0 && !slices.ContainsFunc(all, func(d arrow.ArrayData) bool { return d != all[0] }) {
		p.gatherFixed(types.Width(t.IndexType), sources, runs, rows)
		dictionary = all[0]
	} else {
		entries, indices := unify(t, sources, runs)
		if !fits(len(entries)-1, t.IndexType.ID()) {
			return nil, ErrOverflow
		}
		p.addIntegers(t.IndexType.ID(), indices)
		var err error
		if dictionary, err = Gather(mem, t.ValueType, all, entries); err != nil {
			return nil, err
		}
		defer dictionary.Release()
	}
	data := p.Finish(to, rows)
	data.SetDictionary(dictionary)
	return data, nil
}

// unify returns the distinct dictionary entries that runs use, in their dictionaries' order, and
// each row's index among them.
func unify(t *arrow.DictionaryType, sources []arrow.ArrayData, runs []Run) (entries []Run, indices []int) {
	numbers := map[Run]int{}
	var used []Run
	eachEntry(t, sources, runs, func(source int32, entry int) {
		r := Run{source, 1, entry}
		if _, seen := numbers[r]; !seen && source >= 0 {
			numbers[r] = 0
			used = append(used, r)
		}
	})
	slices.SortFunc(used, func(a, b Run) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Source, b.Source))
	})
	byValue := map[string]int{}
	for _, r := range used {
		value := identity(sources[r.Source].Dictionary(), r.Start)
		number, seen := byValue[value]
		if !seen {
			number = len(entries)
			byValue[value], entries = number, append(entries, r)
		}
		numbers[r] = number
	}
	eachEntry(t, sources, runs, func(source int32, entry int) {
		indices = append(indices, numbers[Run{source, 1, entry}])
	})
	return entries, indices
}

// identity gives text that two rows share only if they hold the same value. For a nested type,
// copying the row first makes its buffers canonical.
func identity(data arrow.ArrayData, row int) string {
	switch t, width := data.DataType().ID(), types.Width(data.DataType()); {
	case IsNull(data, row):
		return ""
	case t == arrow.STRING || t == arrow.BINARY:
		offsets := Values[int32](data)
		return "=" + string(Buffer(data, 2)[offsets[row]:offsets[row+1]])
	case width > 0:
		return string(Buffer(data, 1)[(data.Offset()+row)*width:][:width])
	}
	one := array.NewSliceData(data, int64(row), int64(row+1))
	defer one.Release()
	copied, err := Copy(memory.DefaultAllocator, one.DataType(), one)
	if err != nil {
		panic(err) // one row of an array always fits that array's own type
	}
	defer copied.Release()
	return string(Marshal(nil, copied))
}
