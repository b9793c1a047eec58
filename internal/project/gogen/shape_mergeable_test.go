package gogen

import (
	"strings"
	"testing"
)

// aggregate is the source of a type F. Methods that are not among the changes are the usual ones.
func aggregate(fields string, changes ...string) string {
	source := mark + "type F struct{ " + fields + " }\n" + strings.Join(changes, "\n")
	for _, usual := range []string{"Add(v int)", "Merge(later F)", "Result() int"} {
		if name, _, _ := strings.Cut(usual, "("); !strings.Contains(source, "F) "+name+"(") {
			source += "\nfunc (f *F) " + usual
		}
	}
	var lines []string
	for line := range strings.SplitSeq(source, "\n") {
		if !strings.HasSuffix(line, "}") {
			line = withBodies(line)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

const marshaling = "\nfunc (S) MarshalBinary() ([]byte, error)\nfunc (*S) UnmarshalBinary([]byte) error"

func TestMergeableInference(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{aggregate("RowCount int"), "f(v:l) partial +s<row_count:l> -> l"},
		{aggregate("N int", "func (*F) Add()"), "f() partial +s<n:l> -> l"},
		{aggregate("N int", "func (*F) Add(a *string, b []int) error", "func (*F) Merge(*F) error", "func (F) Result(q float64) (*bool, error)"),
			"f(a:u? b:+l<item:l>) partial +s<n:l> constants q:g -> b?"},
		{aggregate("N int", "func (*F) Add(a, b udf.Column[int]) error"), "f(a:l? b:l?) partial +s<n:l> whole -> l"},
		{aggregate("base; At *time.Time `udf:\"last,unit=ns\"`; M map[string][2][]byte", "type base struct{ N int }"),
			"f(v:l) partial +s<n:l last:tsn:UTC? m:+m<entries:+s<key:u value:+w:2<item:z>>>> -> l"},
		{aggregate("A netip.Addr; B *netip.Addr; C map[int][]*netip.Addr"), "f(v:l) partial +s<a:z b:z? c:+m<entries:+s<key:l value:+l<item:z?>>>> -> l"},
		{aggregate("netip.Addr"), "f(v:l) partial +s<addr:z> -> l"},
		{aggregate("A S", "type S struct{ N int }"+marshaling), "f(v:l) partial +s<a:+s<n:l>> -> l"},
		{aggregate("A S", "type S struct{ N []struct{ M, hidden int } }"+marshaling), "f(v:l) partial +s<a:z> -> l"},
		{aggregate("A S", "type S struct{ Left, Right *S }"+marshaling), "f(v:l) partial +s<a:z> -> l"},
	} {
		guest, err := generateFrom(t, c.source)
		if err != nil {
			t.Errorf("%s\n%v", c.source, err)
		} else if got := summary(guest.Manifest.Functions[0]); got != "mergeable_agg "+c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestMergeableErrors(t *testing.T) {
	const onlyThose = " has no exported fields, and only those are kept in a partial: start their names with a capital, or hold the data in"
	for _, c := range []struct{ source, want string }{
		{withBodies(mark + "type F struct{ N int }\nfunc (*F) Add()\nfunc (*F) Result() int"), "it has no method Merge\n\ta mergeable aggregate is"},
		{aggregate(""), "m.F" + onlyThose},
		{aggregate("n int"), "m.F" + onlyThose},
		{aggregate("A S", "type S struct{ n int }\nfunc (S) MarshalBinary() ([]byte, error)"), "field A: m.S" + onlyThose},
		{aggregate("A map[netip.Addr]int"), "field A: the keys"},
		{aggregate("A udf.Value[int]"), "field A: udf.Value[int] can't be used as a value"},
		{aggregate("A netip.Addr `udf:\",unit=s\"`"), "field A: the option unit does not apply to netip.Addr"},
		{aggregate("W *csv.Writer"), "a type of package csv has the unexported field w, which is not kept in a partial"},
		{aggregate("N int", "func (F) Add(v int)"), "method Add: its receiver must be a pointer, or its changes are lost"},
		{aggregate("N int", "func (*F) Add(v int) F"), "method Add: it must change its receiver, and return nothing or an error"},
		{aggregate("N int", "func (*F) Add(v ...int)"), "method Add: it is variadic"},
		{aggregate("N int", "func (*F) Add(v iter.Seq[int])"), "method Add: parameter v must be a value or a udf.Column, not iter.Seq[int]"},
		{aggregate("N int", "func (*F) Add(v udf.Column[int], n int)"), "method Add: it mixes columns with values"},
		{aggregate("N int", "func (*F) Add(v netip.Addr)"), "method Add: parameter v: netip.Addr has no exported fields"},
		{aggregate("N int", "func (F) Merge(later F)"), "method Merge: its receiver must be a pointer"},
		{aggregate("N int", "func (F) Merge(later F) F"), "method Merge: it must change its receiver"},
		{aggregate("N int", "func (*F) Merge(later []F)"), "method Merge: it must take only the later partial, as m.F or *m.F"},
		{aggregate("N int", "func (*F) Merge(later F, n int)"), "method Merge: it must take only"},
		{aggregate("N int", "func (*F) Result() error"), "method Result: it must return one value"},
		{aggregate("N int", "func (*F) Result() (int, bool)"), "method Result: it must return one value"},
		{aggregate("N int", "func (*F) Result(q udf.Column[int]) int"), "method Result: parameter q must be a constant, not udf.Column[int]: columns go to Add"},
		{aggregate("N int", "func (*F) Result(v int) int"), "method Result: two arguments are named v"},
	} {
		if _, err := generateFrom(t, c.source); err == nil || !strings.HasPrefix(err.Error(), "f.go:3: F: "+c.want) {
			t.Errorf("%s\n got %v\nwant %s", c.source, err, c.want)
		}
	}
}

func TestUnexportedFieldsOfAPartial(t *testing.T) {
	const (
		counts = "func (f *F) Add(v int) { f.n++ }"
		index  = "func (f *F) index() { if f.seen == nil { f.seen = map[int]bool{} } }\nfunc (f *F) Add(v int) { f.index(); f.seen[v] = true }"
		sketch = "type S struct{ n int }\nfunc (s *S) add(other *S) { s.n += other.n }\nfunc (f *F) Add(v int) { f.s.add(&S{v}) }"
	)
	// lostTo is the field and the method that needs it, or "" if the type is sound.
	for _, c := range []struct{ source, lostTo string }{
		{aggregate("Sum, n int", counts, "func (f *F) Result() int { return f.n }"), "n Result"},
		{aggregate("Sum, n int", counts, "func (f *F) size() int { return f.n }", "func (f *F) Result() int { return f.size() }"), "n Result"},
		{aggregate("Sum, n int", counts, "func (f *F) Merge(later F) { f.n += later.n }"), "n Merge"},
		{aggregate("Sum, n int", counts, "func (f *F) Merge(later F) { f.Sum += f.n }"), "n Merge"},
		{aggregate("N int; seen map[int]bool", index, "func (f *F) Merge(later *F) { f.index(); for v := range later.seen { f.seen[v] = true } }"), "seen Merge"},
		{aggregate("N int; s S", sketch, "func (f *F) Merge(later F) { f.s.add(&later.s) }"), "s Merge"},
		{aggregate("L []P[int]", "type P[T any] struct{ A, b T }", "func (f *F) Add(v int) { f.L = append(f.L, P[int]{b: v}) }", "func (f *F) Result() int { return f.L[0].b }"), "b Result"},
		{aggregate("Sum, n int", counts, "func (f *F) Merge(later F) { f.Add(later.Sum) }"), "n Merge"},

		{aggregate("Sum, n int", counts), ""},
		{aggregate("N int; n int `udf:\"-\"`", counts, "func (f *F) Result() int { return f.n }"), ""},
		{aggregate("N int; buf [8]byte", `func (f *F) Result() int { return copy(f.buf[:], "a") }`), ""},
	} {
		_, err := generateFrom(t, c.source)
		field, method, refused := strings.Cut(c.lostTo, " ")
		want := "F: field " + field + " is used by Add and by " + method + ", but only exported fields are kept between them: start its name with a capital"
		if refused != (err != nil) || refused && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %q", c.source, err, c.lostTo)
		}
	}
}
