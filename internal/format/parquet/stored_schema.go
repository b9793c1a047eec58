package parquet

import (
	"bytes"
	"encoding/base64"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	arrowipc "github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/wasmudf/wasmudf/internal/format/ipc"
)

// storedSchemaKey has the Arrow message in which a writer keeps its own types.
const storedSchemaKey = "ARROW:schema"

// decodeStoredSchema also says whether it has put the null type in the place of one from a later version.
func decodeStoredSchema(encoded string) (schema *arrow.Schema, hasUnknown bool, err error) {
	framed, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil {
		return nil, false, errMetadata
	}
	if hasUnknown, err = ipc.ReplaceUnknownTypes(framed); err != nil {
		return nil, false, err
	}
	if err := ipc.CheckSchema(framed); err != nil {
		return nil, false, err
	}
	r, err := arrowipc.NewReader(bytes.NewReader(framed))
	if err != nil {
		return nil, false, err
	}
	defer r.Release()
	return r.Schema(), hasUnknown, nil
}

// encodeStoredSchema gives 128 bits to each integer that is marked with a form.
func encodeStoredSchema(schema *arrow.Schema) (string, error) {
	var framed bytes.Buffer
	if err := ipc.WriteStream(&framed, schema, nil); err != nil {
		return "", err
	}
	if err := ipc.WidenIntegers(framed.Bytes(), formKey); err != nil {
		return "", err
	}
	return base64.StdEncoding.EncodeToString(framed.Bytes()), nil
}
