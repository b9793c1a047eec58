package gogen

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/wasmudf/wasmudf/abi"
)

// sdk holds the packages that a test's source and its glue may import, as a guest sees them.
type sdk map[string]*types.Package

func (s sdk) Import(path string) (*types.Package, error) {
	if s[path] == nil {
		return nil, fmt.Errorf("%s is not loaded", path)
	}
	return s[path], nil
}

var loadSDK = sync.OnceValues(func() (sdk, error) {
	loaded, err := packages.Load(&packages.Config{
		Mode:       packages.NeedName | packages.NeedTypes,
		Env:        append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm"),
		BuildFlags: []string{"-trimpath"},
	}, GluePath, udfPath, "iter", "time", "cmp", "bytes", "net/netip", "encoding/csv")
	s := sdk{}
	for _, pkg := range loaded {
		s[pkg.PkgPath] = pkg.Types
	}
	return s, err
})

// generateFrom generates glue for declarations that start on line 2, and checks that it compiles.
func generateFrom(t *testing.T, decls string) (*Guest, error) {
	t.Helper()
	imports, err := loadSDK()
	if err != nil {
		t.Fatal(err)
	}
	pkg := Package{Module: "example.com/m", Fset: token.NewFileSet()}
	add := func(name, source string) {
		file, err := parser.ParseFile(pkg.Fset, name, source, parser.ParseComments)
		if err == nil {
			pkg.Files = append(pkg.Files, file)
			pkg.Info = &types.Info{
				Types: map[ast.Expr]types.TypeAndValue{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
				Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			}
			pkg.Types, err = (&types.Config{Importer: imports}).Check("example.com/m", pkg.Fset, pkg.Files, pkg.Info)
		}
		if err != nil {
			t.Fatalf("%v in\n%s", err, source)
		}
	}
	add("f.go", `package m; import ("encoding/csv"; "iter"; "net/netip"; "time"; "`+udfPath+`"); `+
		`var _ func(iter.Seq[udf.Column[time.Time]], netip.Addr, csv.Writer)`+"\n"+decls)
	guest, err := Generate(pkg)
	if err == nil {
		add(FileName, string(guest.Source))
		if !ast.IsGenerated(pkg.Files[1]) {
			t.Error("the glue is not marked as generated")
		}
	}
	return guest, err
}

func brief(fields ...abi.Field) string {
	var parts []string
	for _, f := range fields {
		s := strings.TrimPrefix(f.Name+":"+f.Format, ":")
		if len(f.Children) > 0 {
			s += "<" + brief(f.Children...) + ">"
		}
		if f.Nullable {
			s += "?"
		}
		parts = append(parts, s)
	}
	return strings.Join(parts, " ")
}

func summary(f abi.Function) string {
	s := fmt.Sprintf("%s %s(%s)", f.EvalType, f.Name, brief(f.Args...))
	part := func(title string, fields ...abi.Field) {
		if len(fields) > 0 {
			s += " " + title + " " + brief(fields...)
		}
	}
	part("key", f.Key...)
	if f.Input != nil {
		part("input", *f.Input)
	}
	if f.Right != nil {
		part("right", *f.Right)
	}
	if f.Partial != nil {
		part("partial", *f.Partial)
	}
	if f.WholeGroups {
		s += " whole"
	}
	if f.Initial != nil {
		part("initial", *f.Initial)
	}
	part("constants", f.Constants...)
	for _, v := range f.State {
		if v.Key != nil {
			part(string(v.Kind)+" "+v.Name, *v.Key, v.Value)
		} else {
			part(string(v.Kind)+" "+v.Name, v.Value)
		}
		if v.TTLMillis != 0 {
			s += fmt.Sprint(" ttl ", v.TTLMillis)
		}
	}
	if f.Timers {
		s += " timers"
	}
	return s + " -> " + brief(f.Result)
}

const (
	mark    = "//wasmudf:export\n"
	rowType = "\ntype R struct{ V int }"
	rows    = "\nfunc (*F) Rows(_ udf.Context, k string, rows iter.Seq[struct{}]) iter.Seq[struct{ N int }]"
	timer   = "\nfunc (*F) Timer(_ udf.Context, k "
)

func TestInference(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{mark + "func SafeDiv(a, b int64) (int64, error)", "scalar safe_div(a:l b:l) -> l"},
		{mark + "func now() time.Time", "scalar now() -> tsu:UTC"},
		{mark + "func F(int8, int16, int32, int, uint8, uint16, uint32, uint, float32) bool",
			"scalar f(arg1:c arg2:s arg3:i arg4:l arg5:C arg6:S arg7:I arg8:L arg9:f) -> b"},
		{mark + "func F(userID *string, _ []byte, d time.Duration) *float64", "scalar f(user_id:u? arg2:z d:tDn) -> g?"},
		{mark + "func F(a S, b B, c T, d Y) S\ntype (S string; B bool; T time.Time; Y = []byte)", "scalar f(a:u b:b c:tsu:UTC d:z) -> u"},
		{mark + "func F(a []*int32) map[string][]bool", "scalar f(a:+l<item:i?>) -> +m<entries:+s<key:u value:+l<item:b>>>"},
		{mark + "func F(p *P) P\ntype base struct{ ID int }\n" +
			"type P struct{ base; A struct{ B *bool } `udf:\"x\"`; C chan int `udf:\"-\"`; d func() }",
			"scalar f(p:+s<id:l x:+s<b:b?>>?) -> +s<id:l x:+s<b:b?>>"},
		{mark + "func F(a struct{}, b []struct{}) map[int]struct{}", "scalar f(a:+s b:+l<item:+s>) -> +m<entries:+s<key:l value:+s>>"},
		{"//wasmudf:export name=plus args=x,y\nfunc F(a, b int) int", "scalar plus(x:l y:l) -> l"},
		{mark + "func F(a udf.Column[string], n int) (udf.Column[string], error)", "scalar f(a:u?) constants n:l -> u?"},
		{mark + "func F(v udf.Column[float64], q float64, s *string) *float64", "grouped_agg f(v:g?) constants q:g s:u? -> g?"},
		{mark + "func F(v iter.Seq[udf.Column[int]]) (int, error)", "grouped_agg_iter f(v:l?) -> l"},
		{mark + "func F(v iter.Seq2[udf.Column[int], udf.Column[bool]]) int", "grouped_agg_iter f(v1:l? v2:b?) -> l"},
		{"//wasmudf:export args=v,w\nfunc F(b iter.Seq2[int, *string], n int) int", "grouped_agg_iter f(v:l w:u?) constants n:l -> l"},
		{mark + "func F(b iter.Seq[struct{ X, Y, MaxZ udf.Column[int] }]) int", "grouped_agg_iter f(x:l? y:l? max_z:l?) -> l"},
		{mark + "func F(p iter.Seq[struct{ X int }]) int", "grouped_agg_iter f(p:+s<x:l>) -> l"},
		{mark + "type F struct{ Count udf.Value[int]; last udf.Value[struct{ A []*string; M map[int]time.Time }]; cache map[string]int }" + rows,
			"stateful f() key k:u input +s value count l value last +s<a:+l<item:u?> m:+m<entries:+s<key:l value:tsu:UTC>>> -> +s<n:l>"},
		{mark + "type F struct{}\ntype K struct{ A int; B *string }\ntype R struct{ V bool }\n" +
			"func (F) Rows(_ udf.Context, k K, rows iter.Seq[R], n int) (iter.Seq2[R, error], error)\n" +
			"func (F) InitialState(_ udf.Context, k K, r R) error",
			"stateful_init f() key a:l b:u? input +s<v:b> initial +s<v:b> constants n:l -> +s<v:b>"},
		{mark + "func F(v iter.Seq[udf.Column[int]], n int) iter.Seq2[udf.Column[bool], error]", "scalar_iter f(v:l?) constants n:l -> b?"},
		{mark + "func F(r iter.Seq[R]) iter.Seq[R]" + rowType, "map_iter f() input +s<v:l> -> +s<v:l>"},
		{mark + "func F(r iter.Seq[R]) []R" + rowType, "grouped_agg_iter f(r:+s<v:l>) -> +l<item:+s<v:l>>"},
		{mark + "func F(k *int, r udf.Rows[R]) []R" + rowType, "grouped_map f() key k:l? input +s<v:l> -> +s<v:l>"},
		{mark + "func F(_ struct{}, r iter.Seq[udf.Batch]) []struct{}", "grouped_map_iter f() input * -> +s"},
		{mark + "func F(k udf.Interval, l, r iter.Seq[R]) iter.Seq[R]" + rowType, "cogrouped_map f() key k:tin input +s<v:l> right +s<v:l> -> +s<v:l>"},
		{mark + "func F(k int, l iter.Seq[R], r udf.Batch) []R" + rowType, "cogrouped_map f() key k:l input +s<v:l> right * whole -> +s<v:l>"},
		{mark + "func F(a int, b *string) iter.Seq[R]" + rowType, "table f(a:l b:u?) -> +s<v:l>"},
		{mark + "func F() iter.Seq[R]" + rowType, "table f() -> +s<v:l>"},
		{"//wasmudf:export schema=S\nfunc F(a, n int) iter.Seq[udf.Batch]\nfunc S(udf.Schema, int) udf.Schema", "table f(a:l) constants n:l -> *"},
		{mark + "func F(a [4]byte, b [2]*udf.Date, c udf.TimeOfDay, d udf.Null) udf.Null", "scalar f(a:w:4 b:+w:2<item:tdD?> c:ttn d:n?) -> n?"},
		{"//wasmudf:export unitPrice:precision=10,scale=2 at:zone=+01:00 return:bits=64,scale=4\nfunc F(unitPrice udf.Decimal, at *time.Time) []udf.Decimal",
			"scalar f(unit_price:d:10,2 at:tsu:+01:00?) -> +l<item:d:18,4,64>"},
		{"//wasmudf:export args=a,b b:unit=s n:bits=16\nfunc F(v iter.Seq2[int, time.Duration], n float32) int", "grouped_agg_iter f(a:l b:tDs) constants n:e -> l"},
		{mark + "func F(v iter.Seq[struct{ At udf.Column[time.Time] `udf:\",zoneless\"` }]) int", "grouped_agg_iter f(at:tsu:?) -> l"},
		{"//wasmudf:export k:unit=ms\ntype F struct{ At udf.Value[time.Time] `udf:\",unit=s\"` }\nfunc (F) Rows(_ udf.Context, k udf.Date, r iter.Seq[R]) []R" + rowType,
			"stateful f() key k:tdm input +s<v:l> value at tss:UTC -> +s<v:l>"},
		{mark + "type F struct{ L udf.List[time.Time] `udf:\"seen,ttl=1h,unit=s\"`; M udf.Map[time.Time, struct{}] `udf:\",key.unit=ms,ttl=5ms\"` }" + rows,
			"stateful f() key k:u input +s list seen tss:UTC ttl 3600000 map m tsm:UTC +s ttl 5 -> +s<n:l>"},
		{mark + "type F struct{}" + rows + timer + "string, at time.Time) ([]struct{ N int }, error)", "stateful f() key k:u input +s timers -> +s<n:l>"},
		{mark + "type F struct{}" + rows + timer + "string, at time.Time)", "stateful f() key k:u input +s timers -> +s<n:l>"},
		{"//wasmudf:export schema=S\ntype F struct{}\nfunc (F) Rows(_ udf.Context, k struct{}, r iter.Seq[udf.Batch]) udf.Batch" +
			timer + "struct{}, at time.Time) iter.Seq[udf.Batch]\nfunc S(udf.Schema) udf.Schema", "stateful f() input * timers -> *"},
		{mark + "func F(a map[[2]byte]int, b struct{ udf.Interval }) map[udf.Interval]map[[2]byte]udf.Null",
			"scalar f(a:+m<entries:+s<key:w:2 value:l>> b:+s<interval:tin>) -> +m<entries:+s<key:tin value:+m<entries:+s<key:w:2 value:n?>>>>"},
	} {
		guest, err := generateFrom(t, withBodies(c.source))
		if err != nil {
			t.Errorf("%s\n%v", c.source, err)
		} else if got := summary(guest.Manifest.Functions[0]); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func withBodies(source string) string {
	lines := strings.Split(source, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "func ") {
			lines[i] += " { panic(0) }"
		}
	}
	return strings.Join(lines, "\n")
}

func TestDoc(t *testing.T) {
	guest, err := generateFrom(t, "// F is one.\n// Always.\n//\n"+mark+"func F() int { return 1 }")
	if err != nil {
		t.Fatal(err)
	}
	if got := guest.Manifest.Functions[0].Doc; got != "F is one.\nAlways." {
		t.Errorf("doc is %q", got)
	}
}

func TestOnlyANamedZoneLinksTheDatabase(t *testing.T) {
	for zone, want := range map[string]bool{"UTC": false, "+01:00": false, "Europe/Oslo": true} {
		guest, err := generateFrom(t, withBodies("//wasmudf:export a:zone="+zone+"\nfunc F(a time.Time) int"))
		if err != nil {
			t.Fatal(err)
		}
		if guest.NeedsZones != want {
			t.Errorf("for %s, NeedsZones is %t", zone, guest.NeedsZones)
		}
	}
}

func TestErrors(t *testing.T) {
	const (
		byRow    = "\n\ta scalar by row is func(a A, b B) R\n\ta table function is func(a A, b B) iter.Seq[Out]"
		whole    = "\n\tan aggregate of a whole group is func(a udf.Column[A], b udf.Column[B]) R"
		iterator = "\n\tan aggregate over an iterator is "
		stateful = "\n\ta stateful function is "
	)
	// Each want is the start of the message.
	for _, c := range []struct{ source, want string }{
		{"func F() int", "package m exports no function: put the line //wasmudf:export right above each function to export"},
		{"// wasmudf:export\nfunc F() int", "f.go:2: write //wasmudf:export with no space after the slashes"},
		{"//wasmudf:exprot\nfunc F() int", "f.go:2: unknown directive //wasmudf:exprot"},
		{mark + "\nfunc F() int", "f.go:2: //wasmudf:export must be right above a function or a struct type"},
		{"type T int\n" + mark + "func (T) F() int", "f.go:3: //wasmudf:export must be right above"},
		{"//wasmudf:export nam=x\nfunc F() int", `f.go:2: unknown option "nam=x"`},
		{"//wasmudf:export pure volatile\nfunc F() int", "f.go:2: give one of volatile and pure"},
		{"//wasmudf:export volatile=false\nfunc F() int", "f.go:2: the option volatile takes no value"},
		{"//wasmudf:export name=2x\nfunc F() int", `f.go:2: "2x" can't name a function`},
		{"//wasmudf:export args=a, b\nfunc F(a, b int) int", "f.go:2: args= takes names with commas and no spaces"},
		{"//wasmudf:export args=a\nfunc F(a, b int) int", "f.go:3: F: args= must have one name for each column argument: it has 1, and there are 2"},
		{"//wasmudf:export args=a,a\nfunc F(a, b int) int", "f.go:3: F: two arguments are named a"},
		{mark + "func GetID() int\n" + mark + "func GetId() int",
			"f.go:5: GetId: the name get_id is taken by GetID at f.go:3: give one of them another with //wasmudf:export name=NAME"},
		{mark + "func F(a int)\n" + mark + "func G(a int) error", "f.go:3: F: it returns no value" + byRow + "\nf.go:5: G: it returns no value" + byRow},
		{mark + "func F(a int) (int, bool)", "f.go:3: F: it returns several values: return one struct, and perhaps an error after it" + byRow},
		{mark + "func F(a int) udf.Column[int]", "f.go:3: F: no eval type gives udf.Column[int] for these parameters" + byRow},
		{mark + "func F[T any](a T) T", "f.go:3: F: it has type parameters"},
		{mark + "func F(a ...int) int", "f.go:3: F: it is variadic"},
		{mark + "func F(a struct{ B struct{ C chan int } }) int", "f.go:3: F: parameter a: field B: field C: chan int has no Arrow type: use bool,"},
		{mark + "func F(a int) any", "f.go:3: F: result: any has no Arrow type"},
		{mark + "func F(a **int) int", "f.go:3: F: parameter a: **int is nullable twice: use *int"},
		{mark + "func F(a T) int\ntype T struct{ Next *T }", "f.go:3: F: parameter a: field Next: m.T contains itself"},
		{mark + "func F(a T) int\ntype T struct{ x int }", "f.go:3: F: parameter a: m.T has no exported fields"},
		{mark + "func F(a T) int\ntype T struct{ x int `udf:\"x\"` }", "f.go:3: F: parameter a: field x has a udf tag but is not exported"},
		{mark + "func F(a T) int\ntype T struct{ X int `udf:\"x,big\"` }", `f.go:3: F: parameter a: field X: unknown type option "big"`},
		{mark + "func F(a T) int\ntype T struct{ X int; Y int `udf:\"x\"` }", "f.go:3: F: parameter a: m.T has two fields named x"},
		{mark + "func F(a map[[1]*int]int) int", "f.go:3: F: parameter a: the keys of a map can't be null or hold a pointer, as [1]*int does"},
		{mark + "func F(a map[udf.Decimal]int) int", `f.go:3: F: parameter a: the keys, whose options start with "key.": a decimal needs a scale`},
		{mark + "func F(a [0]int) int", "f.go:3: F: parameter a: [0]int must have from 1 to 16777216 items"},
		{mark + "func F(a struct{ X udf.Decimal `udf:\"scale=2\"` }) int", "f.go:3: F: parameter a: field X: a tag starts with the name, so put a comma before scale=2"},
		{mark + "func F() udf.Decimal", "f.go:3: F: result: a decimal needs a scale"},
		{"//wasmudf:export a:scale=1,precision=39\nfunc F(a udf.Decimal) int", "f.go:3: F: parameter a: precision=39: it must be a number from 1 to 38"},
		{"//wasmudf:export a:scale=1,bits=16\nfunc F(a udf.Decimal) int", "f.go:3: F: parameter a: bits= must be one of 32, 64, 128, 256"},
		{"//wasmudf:export a:unit=h\nfunc F(a time.Time) int", "f.go:3: F: parameter a: unit=h: it must be one of s, ms, us, ns"},
		{"//wasmudf:export a:unit=s\nfunc F(a udf.Date) int", "f.go:3: F: parameter a: unit=s: it must be one of day, ms"},
		{"//wasmudf:export a:zone=Mars/Base\nfunc F(a time.Time) int", "f.go:3: F: parameter a: zone=Mars/Base: give a name such as Europe/Oslo"},
		{"//wasmudf:export a:zone=localtime\nfunc F(a time.Time) int", "f.go:3: F: parameter a: zone=localtime: give a name such as Europe/Oslo"},
		{"//wasmudf:export a:zone=UTC,zoneless\nfunc F(a time.Time) int", "f.go:3: F: parameter a: give zone= or zoneless, not both"},
		{"//wasmudf:export a:unit=s\nfunc F(a []int) int", "f.go:3: F: parameter a: the option unit does not apply to []int"},
		{"//wasmudf:export b:unit=s\nfunc F(a int) int", "f.go:3: F: the directive has options for b, which is no column argument"},
		{"//wasmudf:export a:unit=s a:zoneless\nfunc F(a time.Time) int", "f.go:2: a: is given twice"},
		{"//wasmudf:export a:unit=s,unit=ms\nfunc F(a time.Time) int", "f.go:2: a: the option unit is given twice"},
		{"//wasmudf:export a:unit\nfunc F(a time.Time) int", "f.go:2: a: the option unit needs a value"},
		{"//wasmudf:export a:zoneless=false\nfunc F(a time.Time) int", "f.go:2: a: the option zoneless takes no value"},
		{mark + "func F(r udf.Rows[R]) []R" + rowType, "f.go:3: F: parameter r: the key comes first; for no key columns, take a struct{}\n\ta map of a whole group is"},
		{mark + "func F(k int, r udf.Rows[udf.Batch]) []R" + rowType, "f.go:3: F: parameter r must be an iter.Seq of a struct or of udf.Batch"},
		{mark + "func F(a, b int, r iter.Seq[R]) []R" + rowType, "f.go:3: F: parameter b must be an iter.Seq of a struct or of udf.Batch"},
		{mark + "func F(k int, r udf.Rows[R]) int" + rowType, "f.go:3: F: no eval type gives int for these parameters\n\ta map of a whole group is"},
		{mark + "func F(r iter.Seq[R]) iter.Seq2[R, int]" + rowType, "f.go:3: F: result: the second type of an iter.Seq2 must be error, not int"},
		{mark + "func F(a int) iter.Seq[int]", "f.go:3: F: result: a row must be a struct whose fields are columns, not int\n\ta table function is"},
		{mark + "func F(v iter.Seq[udf.Column[int]]) iter.Seq[struct{ A udf.Column[int] }]", "f.go:3: F: result: it must yield one udf.Column"},
		{mark + "func F(k int, l, r udf.Batch, n int) udf.Batch",
			"f.go:3: F: a result of udf.Batch needs schema=NAME in the directive, where NAME is a func(udf.Schema, udf.Schema, int) udf.Schema"},
		{"//wasmudf:export schema=S\nfunc F(k int, b udf.Batch) udf.Batch", "f.go:3: F: schema=S: the package has no such function"},
		{"//wasmudf:export schema=S\nfunc F(k int, b udf.Batch, n int) udf.Batch\nfunc S(udf.Schema, string) udf.Schema", "f.go:3: F: schema=S must name a func(udf.Schema, int) udf.Schema"},
		{"//wasmudf:export schema=S\nfunc F(a int) int", "f.go:3: F: schema= is only for a function that gives a udf.Batch"},
		{mark + "type F struct{}\nfunc (F) Rows(_ udf.Context, k int, r udf.Rows[F]) []F", "f.go:3: F: method Rows: parameter r must be an iter.Seq, as a key's rows come in pieces"},
		{mark + "type F struct{ N udf.Value[udf.Null] }" + rows, "f.go:3: F: field N: a Value of udf.Null would hold nothing"},
		{mark + "func F(a []udf.Column[int]) int", "f.go:3: F: parameter a: udf.Column[int] can't be used as a value"},
		{mark + "func F(a udf.Column[*int]) int", "f.go:3: F: parameter a: a Column can always hold nulls: use udf.Column[int]" + whole},
		{mark + "func F(q int, a udf.Column[int]) int", "f.go:3: F: parameter a: udf.Column[int] can't be here: the columns or one iterator come first, and only constants follow" + whole},
		{mark + "func F(k int, a iter.Seq[int]) int", "f.go:3: F: parameter k: an aggregate gets no key, and its constants follow the iterator" + iterator},
		{mark + "func F(a iter.Seq2[udf.Column[int], int]) int", "f.go:3: F: parameter a mixes columns with int: make them all columns, or all values" + iterator},
		{mark + "type F int", "f.go:3: F: an exported type must be a struct without type parameters" + stateful},
		{mark + "type F struct{}", "f.go:3: F: it has no method Rows, Add, Merge or Result" + stateful},
		{mark + "type F struct{}\nfunc (F) Rows(k int, r iter.Seq[F]) iter.Seq[F]", "f.go:3: F: method Rows: it must take a udf.Context, the key and then its input"},
		{mark + "type F struct{}\nfunc (F) Rows(_ udf.Context, k int, r iter.Seq[int]) iter.Seq[F]", "f.go:3: F: method Rows: parameter r: a row must be a struct whose fields are columns, not int"},
		{mark + "type F struct{}\nfunc (F) Rows(_ udf.Context, k int, r iter.Seq[F]) F", "f.go:3: F: method Rows: it must return iter.Seq[Out] or"},
		{mark + "type F struct{}" + rows + "\nfunc (F) InitialState(_ udf.Context, k int, r F)", "f.go:3: F: method InitialState: its key is int, but that of Rows is string"},
		{mark + "type F struct{ N *udf.Value[int] }" + rows, "f.go:3: F: field N: a state variable must be a field of the struct itself"},
		{mark + "type F struct{ N udf.Value[*int] }" + rows, "f.go:3: F: field N: a Value can always be absent: use udf.Value[int]"},
		{mark + "type F struct{ N []udf.List[int] }" + rows, "f.go:3: F: field N: a state variable must be a field of the struct itself"},
		{mark + "type F struct{ N udf.List[*int] }" + rows, "f.go:3: F: field N: a list in state holds no nulls, so no *int"},
		{mark + "type F struct{ N udf.Map[int, *int] }" + rows, "f.go:3: F: field N: a map in state holds no nulls, so no *int"},
		{mark + "type F struct{ N udf.List[udf.List[int]] }" + rows, "f.go:3: F: field N: udf.List[int] can't be used as a value"},
		{mark + "type F struct{ N udf.Map[*int, int] }" + rows, "f.go:3: F: field N: the keys of a Map can't be null"},
		{mark + "type F struct{ N udf.Map[[2]struct{}, int] }" + rows, "f.go:3: F: field N: all keys of type [2]struct{} are the same"},
		{mark + "type F struct{ N udf.Map[udf.Decimal, int] }" + rows, "f.go:3: F: field N: the keys, whose options start with \"key.\": a decimal needs a scale"},
		{mark + "type F struct{ N udf.List[int] `udf:\",ttl=1d\"` }" + rows, "f.go:3: F: field N: ttl=1d: it must be a positive duration in whole milliseconds"},
		{mark + "type F struct{ N udf.List[int] `udf:\",ttl=0s\"` }" + rows, "f.go:3: F: field N: ttl=0s: it must be"},
		{mark + "type F struct{ N udf.List[int] `udf:\",ttl=1500us\"` }" + rows, "f.go:3: F: field N: ttl=1500us: it must be"},
		{mark + "type F struct{ N udf.List[struct{ A int `udf:\",ttl=1s\"` }] }" + rows, "f.go:3: F: field N: field A: the option ttl does not apply to int"},
		{mark + "type F struct{ N int `udf:\",ttl=1s\"` }" + rows, "f.go:3: F: field N has a udf tag but is not stored"},
		{mark + "type F struct{}" + rows + timer + "int, at time.Time)", "f.go:3: F: method Timer: its key is int, but that of Rows is string"},
		{mark + "type F struct{}" + rows + timer + "string, at int64)", "f.go:3: F: method Timer: parameter at must be a time.Time, not int64"},
		{mark + "type F struct{}" + rows + timer + "string, at time.Time, n int)", "f.go:3: F: method Timer: after the time it must take all the constants of Rows, or none"},
		{mark + "type F struct{}" + rows + timer + "string, at time.Time) int", "f.go:3: F: method Timer: it must return iter.Seq[Out] or"},
		{mark + "type F struct{}" + rows + timer + "string, at time.Time) []F", "f.go:3: F: method Timer: it gives rows of m.F, but Rows gives struct{N int}"},
		{mark + "type F struct{ N, n udf.Value[int] }" + rows, "f.go:3: F: two state variables are named n"},
	} {
		if _, err := generateFrom(t, withBodies(c.source)); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s\n got %v\nwant %s", c.source, err, c.want)
		}
	}
}

func TestSnakeCase(t *testing.T) {
	for name, want := range map[string]string{
		"GCD": "gcd", "SafeDiv": "safe_div", "userID": "user_id", "HTTPStatus": "http_status", "UserIDs": "user_ids",
		"IDsSeen": "ids_seen", "P99": "p99", "Top10Pages": "top10_pages", "Max_Temp": "max_temp",
	} {
		if got := snakeCase(name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}
