package variables

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/state/stateval"
	"github.com/wasmudf/wasmudf/internal/state/storage"
)

// Spell appends an array's first value as JSON.
type Spell func(out []byte, data arrow.ArrayData) []byte

// Dump writes all of a store as JSON Lines, as docs/reference/state-format.md shows.
func Dump(ctx context.Context, store storage.Store, out io.Writer, spell Spell) error {
	namespaces, err := store.Namespaces()
	for _, namespace := range namespaces {
		var txn storage.Txn
		if txn, err = store.Begin(namespace); err != nil {
			break
		}
		d := dumper{out: out, spell: spell, namespace: namespace}
		err = d.dump(ctx, txn)
		txn.Close()
		if err != nil {
			break
		}
	}
	return err
}

type dumper struct {
	out       io.Writer
	spell     Spell
	namespace storage.Namespace
	meta      *meta
	key       []arrow.Field
	line      []byte
	// list is the data key of the list being written, and index that of its next item.
	list  []byte
	index int
}

func (d *dumper) dump(ctx context.Context, txn storage.Txn) (err error) {
	if d.meta, err = readMeta(txn); d.meta == nil {
		return cmp.Or(err, damaged("its description"))
	}
	if d.key, err = types.FromFields(d.meta.Key); err != nil {
		return damaged("its description")
	}
	d.start("state")
	d.text("tenant", d.namespace.Tenant)
	d.line = strconv.AppendInt(d.name("batch_id"), d.meta.BatchID, 10)
	d.text("time_mode", d.meta.TimeMode)
	if d.meta.Watermark != nil {
		d.time("watermark", *d.meta.Watermark)
	}
	if err := d.end(); err != nil {
		return err
	}
	return walk(txn, []byte{kindData}, []byte{kindData + 1}, func(key, stored []byte) (bool, error) {
		return true, cmp.Or(d.entry(key, stored), ctx.Err())
	})
}

func (d *dumper) entry(key, stored []byte) error {
	builders := newKeyBuilders(d.key)
	v, own, err := d.meta.split(key, builders)
	switch {
	case err != nil:
		return err
	case v == nil && len(own) != timeSize:
		return damaged("a timer")
	case v == nil:
		d.start("timer")
		d.groupKey(builders)
		d.time("time", readTime(own))
		return d.end()
	case v.Kind == abi.ListVariable && len(own) == 0:
		d.list, d.index = append(d.list[:0], key...), 0
		return nil
	}
	r, err := readRecord(stored)
	if err != nil {
		return err
	}
	value, err := v.current(r)
	if err != nil {
		return err
	}
	d.start(string(v.Kind))
	d.groupKey(builders)
	d.text("variable", v.Name)
	switch v.Kind {
	case abi.ListVariable:
		if !bytes.Equal(d.list, key[:len(key)-len(own)]) {
			return damaged("a list")
		}
		d.line = strconv.AppendInt(d.name("index"), int64(d.index), 10)
		d.index++
	case abi.MapVariable:
		err = d.value("map_key", v.key, own)
	}
	if cmp.Or(err, d.value("value", v.shape(), value)) != nil {
		return damaged("a value of " + v.Name)
	}
	if r.expires {
		d.time("expires", r.expiry)
	}
	return d.end()
}

func (d *dumper) start(kind string) {
	d.line = fmt.Appendf(d.line[:0], `{"type":%q`, kind)
	d.text("name", d.namespace.Name)
}

func (d *dumper) end() error {
	_, err := d.out.Write(append(d.line, "}\n"...))
	return err
}

// name returns the line with the start of a member.
func (d *dumper) name(name string) []byte { return fmt.Appendf(d.line, ",%q:", name) }

func (d *dumper) text(name, text string) {
	b := arrays.NewBuilder(arrow.BinaryTypes.String)
	b.Append([]byte(text))
	d.line = d.spell(d.name(name), b.Finish())
}

func (d *dumper) time(name string, millis int64) {
	d.line = d.spell(d.name(name), arrays.FromValues(arrow.FixedWidthTypes.Timestamp_ms, []int64{millis}))
}

func (d *dumper) groupKey(columns []*arrays.Builder) {
	row := arrays.NewBuilder(arrow.StructOf(d.key...))
	row.Children = columns
	row.Append(nil)
	d.line = d.spell(d.name("key"), row.Finish())
}

func (d *dumper) value(name string, shape *stateval.Shape, value []byte) error {
	b := arrays.NewBuilder(shape.Field.Type)
	err := shape.Decode(b, value)
	if err == nil {
		d.line = d.spell(d.name(name), b.Finish())
	}
	return err
}
