package gogen

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/wasmudf/wasmudf/abi"
)

// codec writes the code that moves values of one Go type. The expressions that it is given are
// free of side effects, so it may repeat them.
type codec interface {
	goType() types.Type
	// field is the Arrow type, without a name.
	field() abi.Field
	// reader and writer add what they need to g's binding.
	reader(g *function) reader
	writer(g *function) writer
	// encode adds a value to the glue.Encoder _e, and decode sets a zero dst from the glue.Decoder _d.
	encode(g *function, value string)
	decode(g *function, dst string)
}

// reader writes the code that reads one array.
type reader struct {
	// validity is its glue.Validity.
	validity string
	// slice is all its values, if the array is a slice of the Go type as it stands.
	slice string
	// load points it at an array. With borrow, values may point into the block.
	load func(array string, borrow bool)
	// read sets dst to row i, which is not null unless the type is nullable. It overwrites whatever
	// an earlier read put in dst, so one variable can serve many rows without being cleared.
	read func(dst, i string)
	// elem, for a pointer, reads what it points at.
	elem *reader
}

// writer writes the code that builds one array.
type writer struct {
	// at is its writer in package glue.
	at string
	// direct says that at is a glue.FixedWriter of the Go type itself.
	direct bool
	// put adds a row, and pad a row that stands behind a null.
	put func(value string)
	pad func()
	// finish is an expression for the finished array.
	finish string
	// width is the bytes that every row takes, and varying are expressions for the bytes beyond.
	width   int
	varying []string
}

func (w writer) putNull(g *function) {
	g.line("%s.MarkNull(%[1]s.Len())", w.at)
	w.pad()
}

// typed is embedded in every codec.
type typed struct{ typ types.Type }

func (t typed) goType() types.Type { return t.typ }

// variable declares a variable of c's type.
func (g *function) variable(c codec) string {
	name := g.local("v")
	g.line("var %s %s\n_ = %[1]s", name, g.typeName(c.goType()))
	return name
}

// namedCodecs has, by qualified name, the types that are not treated as their underlying type.
// Their own files add them.
var namedCodecs = map[string]func(types.Type, options) (codec, error){}

// valueName is t's qualified name, or that of the struct among namedCodecs that it is defined from.
func valueName(t types.Type) string {
	if s, ok := t.Underlying().(*types.Struct); ok {
		for _, from := range [][2]string{{"time", "Time"}, {udfPath, "Decimal"}, {udfPath, "Interval"}} {
			if isDefinedFrom(s, from[0], from[1]) {
				return from[0] + "." + from[1]
			}
		}
	}
	return qualifiedName(t)
}

// codecFor finds the codec of t, which must use all of o.
func codecFor(t types.Type, o options) (codec, error) { return resolveAll(t, o, nesting{}) }

// nesting is where a type lies.
type nesting struct {
	outer []types.Type
	// marshals says that a type with no Arrow form may go as its own bytes, as it may in a partial.
	marshals bool
}

func (in nesting) withoutMarshaling() nesting { return nesting{outer: in.outer} }

func resolveAll(t types.Type, o options, in nesting) (codec, error) {
	c, err := resolve(t, o, in)
	if err != nil {
		return nil, err
	}
	return c, o.checkUsed(show(t))
}

// resolve finds the codec of t.
func resolve(t types.Type, o options, in nesting) (codec, error) {
	name := valueName(t)
	if named := namedCodecs[name]; named != nil {
		return named(t, o)
	}
	if strings.HasPrefix(name, udfPath+".") || iterItems(t) != nil {
		return nil, fmt.Errorf("%s can't be used as a value", show(t))
	}
	if in.isMarshaled(t, o) {
		return newMarshaledCodec(t), nil
	}
	if slices.ContainsFunc(in.outer, func(other types.Type) bool { return types.Identical(other, t) }) {
		return nil, fmt.Errorf("%s contains itself, which no Arrow type can", show(t))
	}
	in.outer = append(in.outer, t)

	switch u := t.Underlying().(type) {
	case *types.Basic:
		if u.Kind() == types.Float32 {
			return newFloat32Codec(t, o)
		}
		if c := basicCodec(t, u); c != nil {
			return c, nil
		}
	case *types.Pointer:
		return newPointerCodec(t, u, o, in)
	case *types.Struct:
		return newStructCodec(t, in)
	case *types.Slice:
		if types.Identical(u.Elem(), types.Typ[types.Byte]) {
			return &bytesCodec{typed{t}, binaryKind}, nil
		}
		return newListCodec(t, u, o, in)
	case *types.Array:
		return newArrayCodec(t, u, o, in)
	case *types.Map:
		return newMapCodec(t, u, o, in)
	}
	return nil, fmt.Errorf("%s has no Arrow type: use bool, an integer, a float, string, []byte, time.Time, "+
		"time.Duration, a value of package udf, or a pointer, struct, array, slice or map of those", show(t))
}

func basicCodec(t types.Type, u *types.Basic) codec {
	switch u.Kind() {
	case types.Bool:
		return &boolCodec{typed{t}}
	case types.String:
		return &bytesCodec{typed{t}, stringKind}
	}
	if n, ok := numbers[u.Kind()]; ok {
		return &fixedCodec{typed: typed{t}, format: n.format, width: n.width}
	}
	return nil
}
