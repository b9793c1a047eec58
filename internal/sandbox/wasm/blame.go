package wasm

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/wasmudf/wasmudf/internal/sandbox/symbol"
)

// The things that have a cap and a remedy of their own.
const (
	capModule    = "bytes"
	capFunctions = "functions"
	capBody      = "bytes in a function"
	capLocals    = "locals in a function"
)

// capError is a cap that the module passes.
type capError struct {
	what    string
	n, most uint64
}

func (e capError) Error() string {
	return fmt.Sprintf("the module passes the cap of %d on %s, with %d", e.most, e.what, e.n)
}

// featureError is a use of something later than WebAssembly 2.0.
type featureError struct {
	feature string
	at      int
}

func (e featureError) Error() string {
	return fmt.Sprintf("the module uses %s at byte %d, and guests are limited to WebAssembly 2.0", e.feature, e.at)
}

// goInitializer matches the code that Go writes for a package's variables.
var goInitializer = regexp.MustCompile(`^(.{1,200}?)\.(map\.init\.\d+|init)$`)

// failure adds to m.err who is at fault, and the remedy.
func (m *module) failure() error {
	if m.refused != nil {
		return m.importFailure(m.refused[0], "")
	}
	where := ""
	if m.culprit != "" {
		where = symbol.Chain([]string{symbol.Demangle(m.culprit)})
	}
	switch e := m.err.(type) {
	case nil:
		return nil
	case featureError:
		return fmt.Errorf("%w%s; compile it without that feature", e, where)
	case capError:
		return fmt.Errorf("%w%s; %s", e, where, m.capRemedy(e.what))
	}
	return fmt.Errorf("%w%s", m.err, where)
}

func (m *module) capRemedy(what string) string {
	const toFile = "keep the data in a side file, or in a file that go:embed includes, and parse it at start-up"
	initializer := goInitializer.FindStringSubmatch(m.culprit)
	switch {
	case initializer != nil && initializer[2] == "init":
		return "that sets the package's variables: " + toFile
	case initializer != nil:
		return "that fills a map literal of the package: " + toFile
	case what == capBody, what == capLocals:
		return "split the function, or if it is mostly data, keep that in a side file"
	case what == capModule:
		return "keep embedded data in side files, and strip debug information"
	case what == capFunctions:
		return "use fewer libraries, or fewer of their features" + m.largestLibrary()
	}
	return "split it into several modules, or use fewer libraries"
}

// largestLibrary names the crate or package with the most functions, as the end of a message.
func (m *module) largestLibrary() string {
	// Demangling them all would take the host too long.
	const sampled = 64
	counts := map[string]int{}
	for f, name := range namesIn(m.functionNames()) {
		if f%sampled != 0 {
			continue
		}
		plain := strings.TrimLeft(symbol.Demangle(string(name)), "<&")
		if end := strings.Index(plain, "::"); end > 0 {
			counts[plain[:end]]++
		} else if end = strings.LastIndexByte(plain, '.'); end > 0 {
			library, _, _ := strings.Cut(plain[:end], ".__")
			counts[library]++
		}
	}
	if len(counts) == 0 {
		return ""
	}
	largest := slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
	return fmt.Sprintf(": the most are in %.80q", largest)
}

// blame notes that the error, if there is a first one, is in the ith body.
func (m *module) blame(i int) {
	if m.err != nil && m.culprit == "" {
		m.culprit = nameIn(m.functionNames(), uint32(len(m.imports)+i))
	}
}

// importFailure explains a refused import. where says what calls it.
func (m *module) importFailure(index uint32, where string) error {
	im := m.imports[index]
	remedy := "remove the code or the library that needs it"
	switch {
	case strings.HasPrefix(im.module, "__wbindgen"):
		remedy = "wasm-bindgen needs JavaScript: run `rustup target add wasm32-wasip1` and build again, or turn off the js or wasmbind " +
			"feature of the crate that `cargo tree --target all -i wasm-bindgen` shows"
	case im.module == "gojs":
		remedy = "it was built with GOOS=js: use `wasmudf build`"
	case im.module == "env":
		remedy = "it is declared and never defined: link the library that has it, or " + remedy
	}
	if where != "" {
		where = "; it is called" + strings.TrimPrefix(where, ",")
	}
	return fmt.Errorf("%w%s; %s", m.checkImport(im), where, remedy)
}

// traceRefused explains a refused import with the calls that lead to it. It needs checked bodies.
func (m *module) traceRefused() error {
	path := m.pathToRefused()
	// Only the ends of a long path are shown, and each name takes a search.
	const most = 32
	if len(path) > most {
		path = slices.Delete(path, most/2, len(path)-most/2)
	}
	var names []string
	for _, f := range path[1:] {
		names = append(names, nameIn(m.functionNames(), f))
	}
	return m.importFailure(path[0], symbol.Chain(symbol.Frames(names, false)))
}

// pathToRefused gives a refused import, and then its callers by the shortest way to a function of
// the manifest. If direct calls lead to none, it gives one caller, or none.
func (m *module) pathToRefused() []uint32 {
	g := callGraph{callers: make([][]uint32, len(m.funcs)), isCode: make([]bool, len(m.funcs))}
	var b body
	for i := range m.bodies {
		m.decode(i, &b)
		for _, in := range b.code {
			if in.op == opCall {
				g.add(uint32(len(m.imports)+i), in.value)
			}
		}
	}
	for _, f := range m.namedCode() {
		g.isCode[f] = true
	}
	callee, queue := map[uint32]uint32{}, slices.Clone(m.refused)
	end := -1
	for i := 0; i < len(queue) && end < 0; i++ {
		if g.isCode[queue[i]] {
			end = i
		}
		for _, caller := range g.callers[queue[i]] {
			if _, seen := callee[caller]; !seen {
				callee[caller], queue = queue[i], append(queue, caller)
			}
		}
	}
	if end < 0 && len(queue) == len(m.refused) {
		return m.refused[:1]
	} else if end < 0 {
		end = len(m.refused)
	}
	path := []uint32{queue[end]}
	for f, ok := callee[queue[end]]; ok; f, ok = callee[f] {
		path = append(path, f)
	}
	slices.Reverse(path)
	return path
}
