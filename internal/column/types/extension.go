package types

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// The keys under which a field's metadata has an extension that is not a type of its own.
const ExtensionKey, ExtensionMetadataKey = "ARROW:extension:name", "ARROW:extension:metadata"

// Meaning tells apart the canonical extensions whose storage would be misread as it stands.
type Meaning uint8

// The meanings.
const (
	AsStored Meaning = iota
	// UUID is 16 bytes, which are not text.
	UUID
	// Bool8 is an int8 that is true unless it is 0.
	Bool8
	// Opaque is bytes that only the system that wrote them can read.
	Opaque
)

// MeaningOf goes by a field's extension, whether that is its type or only in its metadata.
func MeaningOf(f arrow.Field) Meaning { return Means(ExtensionName(f), f.Type) }

// ExtensionName is "" for a field with no extension.
func ExtensionName(f arrow.Field) string {
	if t, ok := f.Type.(arrow.ExtensionType); ok {
		return t.ExtensionName()
	}
	name, _ := f.Metadata.GetValue(ExtensionKey)
	return name
}

// Means gives the meaning of an extension on a type. A name on the wrong storage means nothing.
func Means(extension string, t arrow.DataType) Meaning {
	if extension == "" {
		return AsStored
	}
	if e, ok := t.(arrow.ExtensionType); ok {
		t = e.StorageType()
	}
	switch id := t.ID(); {
	case extension == "arrow.uuid" && id == arrow.FIXED_SIZE_BINARY && Width(t) == 16:
		return UUID
	case extension == "arrow.bool8" && id == arrow.INT8:
		return Bool8
	case extension == "arrow.opaque" && (id == arrow.BINARY || id == arrow.FIXED_SIZE_BINARY):
		return Opaque
	}
	return AsStored
}

// Has reports whether a plain field, or one within it, is as match asks.
func Has(f arrow.Field, match func(arrow.Field) bool) bool {
	return match(f) || slices.ContainsFunc(Children(f.Type), func(child arrow.Field) bool { return Has(child, match) })
}

func withExtension(md arrow.Metadata, t arrow.ExtensionType) arrow.Metadata {
	all := md.ToMap()
	all[ExtensionKey], all[ExtensionMetadataKey] = t.ExtensionName(), t.Serialize()
	return arrow.MetadataFrom(all)
}

// Extended undoes what Plain does to extensions, for those that the program has registered. One that
// does not take its storage or metadata stays in the field's metadata.
func Extended(f arrow.Field) arrow.Field {
	if !Has(f, func(f arrow.Field) bool { return ExtensionName(f) != "" }) {
		return f
	}
	if children := Children(f.Type); children != nil {
		children = slices.Clone(children)
		for i := range children {
			children[i] = Extended(children[i])
		}
		if f.Type.ID() != arrow.MAP || children[0].Type.ID() == arrow.STRUCT {
			f.Type = WithChildren(f.Type, children)
		}
	}
	if t := registered(f); t != nil {
		rest := f.Metadata.ToMap()
		delete(rest, ExtensionKey)
		delete(rest, ExtensionMetadataKey)
		f.Type, f.Metadata = t, arrow.MetadataFrom(rest)
	}
	return f
}

func registered(f arrow.Field) arrow.ExtensionType {
	known := arrow.GetExtensionType(ExtensionName(f))
	if known == nil {
		return nil
	}
	defer func() { _ = recover() }() // the metadata may be a guest's
	metadata, _ := f.Metadata.GetValue(ExtensionMetadataKey)
	if t, err := known.Deserialize(f.Type, metadata); err == nil && arrow.TypeEqual(t.StorageType(), f.Type) {
		return t
	}
	return nil
}
