package gogen

import (
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/wasmudf/wasmudf/abi"
)

// schemaFunc is the signature of the function that the directive's schema= names, or nil.
func (g *function) schemaFunc() (*signature, error) {
	if g.export.schema == "" {
		return nil, nil
	}
	fn, ok := g.pkg.Types.Scope().Lookup(g.export.schema).(*types.Func)
	if !ok {
		return nil, fmt.Errorf("schema=%s: the package has no such function", g.export.schema)
	}
	sig, err := newSignature(fn.Signature())
	if err != nil {
		return nil, fmt.Errorf("schema=%s: %w", g.export.schema, err)
	}
	return sig, nil
}

// batchResult declares a result whose schema is computed at bind time, and returns its writer.
func (g *function) batchResult(constants []constant) (string, error) {
	args := []string{"_c.Schema(_glue.Input)"}
	if g.manifest.Right != nil {
		args = append(args, "_c.Schema(_glue.Right)")
	}
	want := slices.Repeat([]string{"udf.Schema"}, len(args))
	for _, c := range constants {
		args, want = append(args, c.value), append(want, show(c.typ))
	}
	hint := fmt.Sprintf("func(%s) udf.Schema, perhaps with an error after it", strings.Join(want, ", "))

	sig, err := g.schemaFunc()
	switch {
	case err != nil:
		return "", err
	case sig == nil:
		return "", errors.New("a result of udf.Batch needs schema=NAME in the directive, where NAME is a " + hint)
	case !fitsSchemaFunc(sig, len(args)-len(constants), constants):
		return "", fmt.Errorf("schema=%s must name a %s", g.export.schema, hint)
	}

	compute := call(g.export.schema, args[:len(sig.params)]...)
	if sig.fails {
		g.line("_schema, _err := %s\nif _err != nil {\n_c.Fail(_err)\n}", compute)
	} else {
		g.line("_schema := %s", compute)
	}
	writer := g.field("w", "_glue.BatchWriter")
	g.line("%s.Bind(_c, _schema)", writer)
	g.manifest.Result = abi.Field{Format: abi.AnyFormat}
	return writer, nil
}

// fitsSchemaFunc wants a schema for each input, and then all constants or none.
func fitsSchemaFunc(sig *signature, inputs int, constants []constant) bool {
	isSchema := func(p param) bool { return p.typ != nil && qualifiedName(p.typ) == udfPath+".Schema" }
	if !isSchema(sig.result) || sig.extra > 0 || len(sig.params) != inputs && len(sig.params) != inputs+len(constants) {
		return false
	}
	for i, p := range sig.params {
		if i < inputs && !isSchema(p) || i >= inputs && !types.Identical(p.typ, constants[i-inputs].typ) {
			return false
		}
	}
	return true
}
