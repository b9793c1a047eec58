package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/cast"
	"github.com/wasmudf/wasmudf/internal/column/lineage"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/format/text"
)

// column is one of a dataset's.
type column struct {
	arrow.Field
	// typed is the last file that changed its type.
	typed *member
	// blank is its type if no file has a value in it.
	blank arrow.DataType
	// files counts those that have it.
	files int
	// err says why it cannot be read. That matters only to a run that needs it.
	err error
	// keys has a row for each file, if folders give the column values. The collector frees it.
	keys arrow.ArrayData
}

// columns matches the files' columns by name.
type columns struct {
	all           []*column
	named, folded map[string][]int
}

// find gives the index of the nth column of a name, which it adds if there is none. A name that differs only in
// its case is the same, unless the file has both.
func (cs *columns) find(m *member, name string, nth int) int {
	if known := cs.named[name]; nth < len(known) {
		return known[nth]
	}
	if like := cs.folded[strings.ToLower(name)]; len(like) == 1 && nth == 0 && !m.schema.HasField(cs.all[like[0]].Name) && !slices.Contains(m.places, like[0]) {
		return like[0]
	}
	return cs.append(name)
}

func (cs *columns) append(name string) int {
	folded := strings.ToLower(name)
	cs.named[name], cs.folded[folded] = append(cs.named[name], len(cs.all)), append(cs.folded[folded], len(cs.all))
	cs.all = append(cs.all, &column{Field: arrow.Field{Name: name, Type: arrow.Null}})
	return len(cs.all) - 1
}

func (cs *columns) add(m *member) {
	seen := map[string]int{}
	for i, f := range m.schema.Fields() {
		at := cs.find(m, f.Name, seen[f.Name])
		seen[f.Name]++
		m.places = append(m.places, at)
		c := cs.all[at]
		if c.files++; m.blank[i] {
			c.Nullable, c.blank = true, f.Type
			continue
		}
		c.widen(m, f)
	}
}

func (c *column) widen(m *member, f arrow.Field) {
	if c.typed == nil {
		f.Name, f.Nullable = c.Name, f.Nullable || c.Nullable
		c.Field, c.typed = f, m
		return
	}
	wider, ok := widen(c.Field, f)
	if !ok && c.err == nil {
		advice := ""
		if m.text && c.typed.text {
			advice = "; --text reads it as text in both, or --date-order or --decimal may settle what one of them leaves open"
		}
		c.err = cannotRead(m.path, "its column %q is %s, but that of %s is %s%s", f.Name, describe(f), c.typed.path, describe(c.Field), advice)
	}
	if ok && !arrow.TypeEqual(wider.Type, c.Type) {
		c.typed = m
	}
	if ok {
		c.Field = wider
	}
}

func describe(f arrow.Field) string {
	text := types.Name(f.Type)
	for _, key := range meaningKeys {
		if value, _ := f.Metadata.GetValue(key); value != "" {
			text += fmt.Sprintf(" %.80q", value)
		}
	}
	return text
}

// addKeys adds the columns that folders give, after those of the files.
func (cs *columns) addKeys(members []*member, options text.Options) {
	var order []int
	values := map[int][]partition{}
	for i, m := range members {
		for _, p := range m.partitions {
			if cs.named[p.key] == nil {
				cs.append(p.key)
			}
			at := cs.named[p.key][0]
			if values[at] == nil {
				order, values[at] = append(order, at), slices.Repeat([]partition{{null: true}}, len(members))
			}
			values[at][i], m.keyed = p, append(m.keyed, at)
		}
	}
	for _, at := range order {
		cs.all[at].setKeys(members, at, values[at], options)
	}
}

func (c *column) setKeys(members []*member, at int, values []partition, options text.Options) {
	c.Nullable = true
	if c.Type.ID() == arrow.NULL {
		c.Type = chosenKeyType(c.Name, values, options)
	}
	if c.Type.ID() == arrow.NULL {
		for _, m := range members {
			if t := storedKeyType(m.schema, c.Name); t != nil {
				c.widen(m, arrow.Field{Name: c.Name, Type: t})
			}
		}
	}
	if c.Type.ID() == arrow.NULL {
		c.Type = inferKeyType(values)
	}
	if plain, err := types.Plain(c.Field); err == nil {
		c.Field = plain
	}
	keys := make([]arrow.ArrayData, len(members))
	for i, p := range values {
		m, valid := members[i], !p.null && (!p.bareNull || c.Type.ID() == arrow.STRING)
		var err error
		keys[i], err = c.parse(p.value, valid)
		if err != nil && slices.Contains(m.places, at) { // its own column will do
			m.keyed = slices.DeleteFunc(m.keyed, func(other int) bool { return other == at })
			keys[i], err = c.parse("", false)
		}
		if err != nil {
			c.err = cannotRead(m.path, "its folder gives the column %q a value that is no %s: %v", c.Name, types.Name(c.Type), err)
			return
		}
	}
	var err error
	if c.keys, err = arrays.Concat(memory.DefaultAllocator, c.Type, keys); err != nil {
		c.err = err
	}
}

func (c *column) parse(text string, valid bool) (arrow.ArrayData, error) {
	if !valid {
		return nulls(c.Type, 1)
	}
	one, err := arrays.FromTexts(memory.DefaultAllocator, arrow.BinaryTypes.String, []string{text}, func(int) bool { return true })
	if err != nil {
		return nil, err
	}
	return cast.Field(memory.DefaultAllocator, one, arrow.Field{Type: one.DataType()}, c.Field)
}

func nulls(t arrow.DataType, rows int) (arrow.ArrayData, error) {
	return arrays.Gather(memory.DefaultAllocator, t, nil, arrays.AppendSpan(nil, arrays.Null, 0, rows))
}

// matchColumns gives the dataset's columns and schema, and each member its places.
func matchColumns(members []*member, options text.Options) ([]*column, *arrow.Schema) {
	cs := columns{named: map[string][]int{}, folded: map[string][]int{}}
	for _, m := range members {
		cs.add(m)
	}
	cs.addKeys(members, options)
	fields := make([]arrow.Field, len(cs.all))
	for i, c := range cs.all {
		c.Nullable = c.Nullable || c.files < len(members)
		switch {
		case c.err != nil:
			c.Field = arrow.Field{Name: c.Name, Type: arrow.Null, Nullable: true}
		case c.typed == nil && c.keys == nil: // it is blank in every file
			c.Type = c.blank
		}
		fields[i] = c.Field
	}
	var schemas []*arrow.Schema
	for _, m := range members {
		schemas = append(schemas, m.schema)
	}
	metadata := lineage.Join(slices.Compact(schemas), fields).Metadata().ToMap()
	delete(metadata, keyTypesKey)
	return cs.all, arrow.NewSchema(fields, new(arrow.MetadataFrom(metadata)))
}
