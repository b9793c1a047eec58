package gogen

import (
	"fmt"
	"go/types"
)

func init() {
	namedCodecs["time.Duration"] = func(t types.Type) codec {
		return &fixedCodec{typed: typed{t}, format: "tDn", width: 8}
	}
}

// isTime recognises time.Time by its fields, so that types defined from it count too.
func isTime(s *types.Struct) bool {
	if s.NumFields() == 0 {
		return false
	}
	pkg := s.Field(0).Pkg()
	if pkg == nil || pkg.Path() != "time" {
		return false
	}
	t := pkg.Scope().Lookup("Time")
	return t != nil && types.Identical(s, t.Type().Underlying())
}

func newTimeCodec(t types.Type) codec {
	return &fixedCodec{typed: typed{t}, format: "tsu:UTC", width: 8, conversion: &conversion{
		stored: "int64",
		fromStored: func(g *function, value string) string {
			return fmt.Sprintf("%s(%s.UnixMicro(%s).UTC())", g.typeName(t), g.importName("time"), value)
		},
		toStored: func(g *function, value string) string {
			return fmt.Sprintf("%s.Time(%s).UnixMicro()", g.importName("time"), value)
		},
	}}
}
