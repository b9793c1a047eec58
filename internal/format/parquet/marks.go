package parquet

import (
	"encoding/json"
	"maps"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/types"
)

// What a file says of a field, and no Arrow type does, goes from the reader to the writer in the
// field's metadata. A guest or an Arrow file may say anything there, so a mark counts only on a type that it fits.
const (
	markPrefix = "wasmudf:"
	formKey    = markPrefix + "form"
	crsKey     = markPrefix + "crs"
	edgesKey   = markPrefix + "edges"
	// indexKey names the index type of a dictionary, which is read with int32.
	indexKey = markPrefix + "index"
	// inferredKey says that the extension's name is the reader's, and was not in a stored schema.
	inferredKey = markPrefix + "inferred"
)

// fieldIDKey is shared by Arrow's libraries.
const fieldIDKey = "PARQUET:field_id"

const jsonExtension, uuidExtension, variantExtension = "arrow.json", "arrow.uuid", "arrow.parquet.variant"

// A form is a way to store a field that does not follow from its Arrow type.
type form string

const (
	formJSON      form = "JSON"
	formBSON      form = "BSON"
	formEnum      form = "ENUM"
	formUUID      form = "UUID"
	formVariant   form = "VARIANT"
	formGeometry  form = "GEOMETRY"
	formGeography form = "GEOGRAPHY"
	formInterval  form = "INTERVAL"
	formUTCTime   form = "UTC_TIME"
	formInt96     form = "INT96"
	formInt128    form = "INT128"
	formUint128   form = "UINT128"
	// formBare is an integer with no logical type.
	formBare form = "BARE"
	// formUnknown is a logical type from a later version of the format.
	formUnknown form = "UNKNOWN"
)

// edgeAlgorithms are the values of parquet.thrift's EdgeInterpolationAlgorithm, in order.
var edgeAlgorithms = []string{"spherical", "vincenty", "thomas", "andoyer", "karney"}

// An annotation is what an element of a footer's schema says beyond what arrow-go is told.
type annotation struct {
	form       form
	crs, edges string
	id         *int32
}

// annotationOf reads a field's marks.
func annotationOf(metadata map[string]string) annotation {
	a := annotation{form: form(metadata[formKey]), crs: metadata[crsKey], edges: metadata[edgesKey]}
	if id, err := strconv.ParseInt(metadata[fieldIDKey], 10, 32); err == nil && id >= 0 {
		a.id = new(int32(id))
	}
	if a.form == "" {
		switch metadata[types.ExtensionKey] {
		case jsonExtension:
			a.form = formJSON
		case uuidExtension:
			a.form = formUUID
		case variantExtension, "parquet.variant":
			a.form = formVariant
		}
	}
	return a
}

// mark puts the annotation in a field's metadata, and names the extension that other tools know it by.
func (a annotation) mark(metadata map[string]string) {
	for key, value := range map[string]string{formKey: string(a.form), crsKey: a.crs, edgesKey: a.edges} {
		if value != "" {
			metadata[key] = value
		}
	}
	if a.id != nil {
		metadata[fieldIDKey] = strconv.Itoa(int(*a.id))
	}
	if name, parameters := a.extension(); name != "" && metadata[types.ExtensionKey] == "" {
		metadata[types.ExtensionKey], metadata[types.ExtensionMetadataKey], metadata[inferredKey] = name, parameters, "true"
	}
}

func (a annotation) extension() (name, parameters string) {
	switch a.form {
	case formJSON:
		return jsonExtension, ""
	case formVariant:
		return variantExtension, ""
	case formGeometry, formGeography:
		geo := map[string]any{"crs": a.crs}
		if a.crs == "" {
			geo["crs"] = "OGC:CRS84"
		} else if a.crs[0] == '{' && json.Valid([]byte(a.crs)) {
			geo["crs"] = json.RawMessage(a.crs)
		}
		if a.form == formGeography {
			geo["edges"] = edgeAlgorithms[0]
			if a.edges != "" {
				geo["edges"] = a.edges
			}
		}
		text, _ := json.Marshal(geo) // strings and valid JSON
		return "geoarrow.wkb", string(text)
	}
	return "", ""
}

// unmarked gives a field's metadata as it was before the reader marked it.
func unmarked(metadata arrow.Metadata) map[string]string {
	out := metadata.ToMap()
	if out[inferredKey] != "" {
		delete(out, types.ExtensionKey)
		delete(out, types.ExtensionMetadataKey)
	}
	maps.DeleteFunc(out, func(key, _ string) bool { return strings.HasPrefix(key, markPrefix) })
	return out
}
