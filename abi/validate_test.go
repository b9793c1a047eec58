package abi_test

import (
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/types"
)

func TestParseManifest(t *testing.T) {
	const (
		result = `"result":{"format":"l"}`
		scalar = `"name":"f","eval_type":"scalar",` + result
		long   = `{"format":"l"}`
	)
	list := func(functions string) string { return `{"functions":[` + functions + `]}` }
	one := func(keys string) string { return list(`{` + keys + `}`) }
	state := func(variables string) string {
		return one(`"name":"f","eval_type":"stateful","input":{"format":"*"},` + result + `,"state":[` + variables + `]`)
	}
	varying := func(keys string) string {
		return `{"requires":["optional_args"],"functions":[{` + scalar + `,` + keys + `}]}`
	}
	const optional, repeated = `{"name":"o","format":"l","optional":true}`, `{"name":"r","format":"*","repeated":true}`
	nested := func(depth int) string {
		return strings.Repeat(`{"format":"+l","children":[`, depth-1) + long + strings.Repeat(`]}`, depth-1)
	}
	for _, c := range []struct{ manifest, want string }{
		{list(``), ""},
		{one(scalar + `,"later":1,"doc":"[,\",]"`), ""},
		{one(`"name":"größe_2","eval_type":"later"`), ""},
		{one(scalar + `,"args":[{"format":"not a format"},` + nested(types.MaxDepth) + `]`), ""},
		{state(`{"name":"v","kind":"map","key":` + long + `,"value":` + long + `,"ttl_ms":5}`), ""},
		{varying(`"args":[` + repeated + `,` + optional + `]`), ""},

		{one(scalar + `,"args":[` + optional + `]`), `"requires" must have "optional_args"`},
		{varying(`"args":[` + long + `,` + optional + `]`), "parameter 1 needs a name"},
		{varying(`"args":[` + repeated + `,{"name":"s","format":"l","repeated":true}]`), `"s" is the second`},
		{varying(`"constants":[` + optional + `]`), "only an argument can be"},
		{varying(`"args":[{"format":"+l","children":[` + repeated + `]}]`), "only an argument can be"},
		{strings.Repeat(" ", 4<<20+1), "the cap is 4194304"},
		{list(strings.Repeat("{},", 100_000) + "{}"), "more than 100000"},
		{"\"\xff\"", "not UTF-8"},
		{`]`, "not JSON"},
		{`{"functions":3}`, "unexpected number at byte 14"},
		{`{}`, `no "functions"`},
		{one(`"name":"2f"`), `names a function "2f"`},
		{one(`"name":"a b"`), `names a function "a b"`},
		{list(`{` + scalar + `},{` + scalar + `}`), "function f twice"},
		{one(`"name":"f"`), `"eval_type" is missing`},
		{one(`"name":"f","eval_type":"window_agg"`), "never declared"},
		{one(`"name":"f","eval_type":"scalar"`), `"result": field "" has no "format"`},
		{one(`"name":"f","eval_type":"map_iter",` + result), `needs "input"`},
		{one(`"name":"f","eval_type":"mergeable_agg",` + result), `needs "partial"`},
		{one(`"name":"f","eval_type":"mergeable_agg","partial":` + long + `,` + result), `"partial" must be a struct`},
		{one(scalar + `,"partial":` + long), `takes no "partial"`},
		{one(scalar + `,"timers":true`), `takes no "timers"`},
		{one(scalar + `,"args":[` + nested(types.MaxDepth+1) + `]`), "more than 64 deep"},
		{one(scalar + `,"args":[{"name":"a","format":"l"}],"constants":[{"name":"a","format":"l"}]`), `parameter "a" is declared twice`},
		{state(`{"name":"v","kind":"set","value":` + long + `}`), `kind "set"`},
		{state(`{"name":"v","kind":"map","value":` + long + `}`), `a map has a "key"`},
		{state(`{"name":"v","kind":"list","value":{"format":"l","nullable":true}}`), "not nullable"},
		{state(`{"name":"v","kind":"list","value":` + long + `,"ttl_ms":-1}`), "negative"},
		{state(`{"name":"v","kind":"list","value":` + long + `},{"name":"v"}`), `variable "v" is declared twice`},
	} {
		_, err := abi.ParseManifest([]byte(c.manifest))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.200s: got %v, want %q", c.manifest, err, c.want)
		}
	}
}
