package symbol

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// legacy mangles a path in Rust's older way.
func legacy(parts ...string) string {
	name := "_ZN"
	for _, part := range parts {
		name += strconv.Itoa(len(part)) + part
	}
	return name + "17h0123456789abcdefE"
}

func TestDemangle(t *testing.T) {
	for mangled, want := range map[string]string{
		legacy("udfs", "parse"):                             "udfs::parse",
		legacy("udfs", "parse") + ".llvm.123":               "udfs::parse",
		legacy("udfs", "f", "_$u7b$$u7b$closure$u7d$$u7d$"): "udfs::f::{{closure}}",
		"_RNvCs1234_4udfs5parse":                            "udfs::parse",
		"_RINvCs1234_4udfs5parsexE.llvm.123":                "udfs::parse",
		"main.Parse":                                        "main.Parse",
		"_RNvC9":                                            "_RNvC9",
		"_ZN4udfs99parseE":                                  "_ZN4udfs99parseE",
		"_ZN3FooIiE3barEv":                                  "_ZN3FooIiE3barEv",
		"_RNvC4udfs" + "5000" + strings.Repeat("x", 5000):   "_RNvC4udfs5000" + strings.Repeat("x", 5000),
	} {
		if got := Demangle(mangled); got != want {
			t.Errorf("%.80s gave %.80s, want %.80s", mangled, got, want)
		}
	}
}

func TestDemangleIsBounded(t *testing.T) {
	// Each tuple holds the one inside it twice, once by reference.
	const digits, depth = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", 55
	name := "_RNvMC1a" + strings.Repeat("T", depth) + "h"
	for inner := len("NvMC1a") + depth; inner > len("NvMC1a"); inner-- {
		name += "B" + digits[inner-1:inner] + "_E"
	}
	if got := Demangle(name + "1f"); !strings.HasPrefix(got, "<(((") || len(got) > 1<<maxDemangledBits {
		t.Errorf("got %d bytes: %.80s", len(got), got)
	}
}

func TestChainOfFrames(t *testing.T) {
	var long []string
	for i := range 12 {
		long = append(long, fmt.Sprint("f", i))
	}
	for _, c := range []struct {
		names []string
		cut   bool
		want  string
	}{
		{[]string{"", "wasmudf_run"}, true, ""},
		{[]string{legacy("core", "panicking", "panic"), legacy("url", "parse"), legacy("wasmudf", "glue", "run"), "wasmudf_code_parse", "wasmudf_run"},
			true, ", in url::parse, called from parse"},
		{[]string{legacy("_$LT$u8$u20$as$u20$core..fmt..Debug$GT$", "fmt"), legacy("_$LT$u8$u20$as$u20$udfs..Show$GT$", "show")},
			false, ", in <u8 as udfs::Show>::show"},
		{[]string{"memcpy", "wudf__row_error", "wudf__row_f", "wudf__body_f", "wudf__call_f"}, false, ", in f"},
		{[]string{"even", "odd", "even", "odd"}, true, ", in even (recursive), called from odd (recursive), called from ..."},
		{[]string{"a\nb\xff", strings.Repeat("x", 999)}, false, ", in a b\uFFFD, called from " + strings.Repeat("x", maxName) + "..."},
		{long, false, ", in " + strings.ReplaceAll("f0,f1,f2,f3,4 more,f8,f9,f10,f11", ",", ", called from ")},
	} {
		if got := Chain(Frames(c.names, c.cut)); got != c.want {
			t.Errorf("%.40q gave %q, want %q", c.names, got, c.want)
		}
	}
}
