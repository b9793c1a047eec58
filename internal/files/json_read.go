package files

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// newJSONDecoder reads the whole file for its types, and returns a decoder that reads it again.
func newJSONDecoder(ctx context.Context, file *io.SectionReader) (decoder, error) {
	root := &shape{total: new(int)}
	for lines := newJSONLines(fromStart(ctx, file)); ; {
		object, err := lines.next()
		if err == io.EOF {
			break
		}
		if err != nil {
			return nil, err
		}
		if err := root.learn(object, 0); err != nil {
			return nil, fmt.Errorf("line %d %w", lines.line, err)
		}
	}
	if len(root.fields) == 0 {
		return nil, errors.New("no line has a key, so there are no columns")
	}

	lines := newJSONLines(fromStart(ctx, file))
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(root.arrowFields(), nil))
	return &textDecoder{builder, func() (int, error) {
		object, err := lines.next()
		if err != nil {
			return 0, err
		}
		return len(object) + 8**root.total, root.appendFields(builder.Field, object)
	}}, nil
}

// shape is what has been seen at one place in the objects of a file.
type shape struct {
	name  string
	kinds kinds
	total *int // fields in the whole file

	item   *shape   // of arrays
	fields []*shape // of objects, in order of appearance
	index  map[string]int

	// A field was in its parent's current object if their counts are equal.
	objects, lastObject int64
}

// learn widens the shape to hold a value. Its errors continue a sentence about a line.
func (s *shape) learn(value []byte, depth int) error {
	if depth >= maxNesting/2 {
		return fmt.Errorf("nests more than %d levels deep", maxNesting/2)
	}
	switch value[0] {
	case '{':
		s.kinds |= kindObject
		return s.learnFields(value, depth)
	case '[':
		s.kinds |= kindArray
		if s.item == nil {
			s.item = &shape{total: s.total}
		}
		for _, item := range members(value) {
			if err := s.item.learn(item, depth+1); err != nil {
				return err
			}
		}
	default:
		s.kinds |= jsonKind(value)
	}
	return nil
}

func jsonKind(value []byte) kinds {
	switch value[0] {
	case 'n':
		return 0
	case 't', 'f':
		return kindBool
	case '"':
		text := value[1 : len(value)-1]
		if s := string(text); s == "NaN" || s == "Infinity" || s == "-Infinity" {
			return kindNonFinite
		}
		_, kind := parseTime(text)
		return kind
	}
	if kind := numberKind(value); kind != kindExponent {
		return kind
	}
	return kindFloat // in JSON a code would be in quotes
}

func (s *shape) learnFields(object []byte, depth int) error {
	s.objects++
	for key, value := range members(object) {
		i, ok := s.index[string(key)]
		if !ok {
			if *s.total++; *s.total > maxTextColumns {
				return fmt.Errorf("brings the number of different keys above %d", maxTextColumns)
			}
			if s.index == nil {
				s.index = map[string]int{}
			}
			i = len(s.fields)
			s.fields = append(s.fields, &shape{name: string(key), total: s.total})
			s.index[string(key)] = i
		}
		field := s.fields[i]
		if field.lastObject == s.objects {
			return fmt.Errorf("has the key %q twice in one object", field.name)
		}
		field.lastObject = s.objects
		if err := field.learn(value, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// dataType is a string for a mix of kinds: what is not a JSON string is then kept as JSON text.
func (s *shape) dataType() arrow.DataType {
	switch s.kinds {
	case kindObject:
		return arrow.StructOf(s.arrowFields()...)
	case kindArray:
		return arrow.ListOf(s.item.dataType())
	}
	return s.kinds.dataType()
}

func (s *shape) arrowFields() []arrow.Field {
	fields := make([]arrow.Field, len(s.fields))
	for i, f := range s.fields {
		fields[i] = arrow.Field{Name: f.name, Type: f.dataType(), Nullable: true}
	}
	return fields
}

func (s *shape) append(builder array.Builder, value []byte) error {
	if value[0] == 'n' {
		builder.AppendNull()
		return nil
	}
	switch b := builder.(type) {
	case *array.StructBuilder:
		if value[0] != '{' {
			return errChanged
		}
		b.Append(true)
		return s.appendFields(b.FieldBuilder, value)
	case *array.ListBuilder:
		if value[0] != '[' {
			return errChanged
		}
		b.Append(true)
		for _, item := range members(value) {
			if err := s.item.append(b.ValueBuilder(), item); err != nil {
				return err
			}
		}
		return nil
	}
	return appendParsed(builder, unquote(value))
}

func (s *shape) appendFields(builder func(int) array.Builder, object []byte) error {
	s.objects++
	for key, value := range members(object) {
		i, ok := s.index[string(key)]
		if !ok || s.fields[i].lastObject == s.objects {
			return errChanged
		}
		s.fields[i].lastObject = s.objects
		if err := s.fields[i].append(builder(i), value); err != nil {
			return err
		}
	}
	for i, field := range s.fields {
		if field.lastObject != s.objects {
			builder(i).AppendNull()
		}
	}
	return nil
}
