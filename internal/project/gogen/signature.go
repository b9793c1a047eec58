package gogen

import (
	"errors"
	"fmt"
	"go/types"
)

// form is how a parameter or result carries its values.
type form uint8

const (
	noForm         form = iota // there is no such parameter or result
	plainForm                  // T
	columnForm                 // udf.Column[T]
	valueIterForm              // iter.Seq[T] or iter.Seq2[T, U]
	columnIterForm             // the same of columns, or of a struct of columns
	rowsForm                   // udf.Rows[T]
	batchForm                  // udf.Batch
)

// param is a parameter or a result.
type param struct {
	name string // in snake case
	typ  types.Type
	form form
	// options are set for a field of a struct of columns, whose tag has them.
	options options
}

// signature is a function's type, or for a struct that of its method.
type signature struct {
	params []param
	result param
	// extra counts the results besides result and a last error.
	extra int
	fails bool // the last result is an error
}

func newSignature(t *types.Signature) (*signature, error) {
	if t.TypeParams().Len() > 0 {
		return nil, errors.New("it has type parameters: export a function that calls it with fixed types")
	}
	if t.Variadic() {
		return nil, errors.New("it is variadic: give each argument its own parameter, or take a slice")
	}
	s := &signature{}
	for i := range t.Params().Len() {
		v := t.Params().At(i)
		name := snakeCase(v.Name())
		if name == "" || name == "_" {
			name = fmt.Sprintf("arg%d", i+1)
		}
		s.params = append(s.params, param{name: name, typ: v.Type(), form: formOf(v.Type())})
	}
	n := t.Results().Len()
	if n > 0 && isError(t.Results().At(n-1).Type()) {
		s.fails = true
		n--
	}
	if n > 0 {
		typ := t.Results().At(0).Type()
		s.result, s.extra = param{typ: typ, form: formOf(typ)}, n-1
	}
	return s, nil
}

// takes is the form of the first parameter that is not plain, if there is one.
func (s *signature) takes() form {
	for _, p := range s.params {
		if p.form != plainForm {
			return p.form
		}
	}
	return plainForm
}

// leading counts the parameters at the start that have form f.
func (s *signature) leading(f form) int {
	n := 0
	for n < len(s.params) && s.params[n].form == f {
		n++
	}
	return n
}

func formOf(t types.Type) form {
	switch qualifiedName(t) {
	case udfPath + ".Column":
		return columnForm
	case udfPath + ".Rows":
		return rowsForm
	case udfPath + ".Batch":
		return batchForm
	}
	items := iterItems(t)
	if items == nil {
		return plainForm
	}
	for _, item := range items {
		if columnItem(item) != nil || hasColumnField(item) {
			return columnIterForm
		}
	}
	return valueIterForm
}

func hasColumnField(t types.Type) bool {
	if s, ok := t.Underlying().(*types.Struct); ok {
		for field := range s.Fields() {
			if columnItem(field.Type()) != nil {
				return true
			}
		}
	}
	return false
}

// qualifiedName is "path.Name" for a named type, and otherwise "".
func qualifiedName(t types.Type) string {
	if n, ok := types.Unalias(t).(*types.Named); ok && n.Obj().Pkg() != nil {
		return n.Obj().Pkg().Path() + "." + n.Obj().Name()
	}
	return ""
}

// typeArgs returns t's type arguments if it is the generic type with that qualified name.
func typeArgs(t types.Type, name string) (args []types.Type) {
	if qualifiedName(t) == name {
		for arg := range types.Unalias(t).(*types.Named).TypeArgs().Types() {
			args = append(args, arg)
		}
	}
	return args
}

// columnItem returns T if t is udf.Column[T].
func columnItem(t types.Type) types.Type {
	if args := typeArgs(t, udfPath+".Column"); args != nil {
		return args[0]
	}
	return nil
}

// iterItems returns the type arguments of an iter.Seq or iter.Seq2.
func iterItems(t types.Type) []types.Type {
	return append(typeArgs(t, "iter.Seq"), typeArgs(t, "iter.Seq2")...)
}

func isBatch(t types.Type) bool { return formOf(t) == batchForm }

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// show spells t for a message.
func show(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

func hasPointerReceiver(method *types.Func) bool { return isPointer(method.Signature().Recv().Type()) }
