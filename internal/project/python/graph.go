package python

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// graph follows a guest's imports, to find what its module must carry and what cannot work.
type graph struct {
	steps  *steps
	source *source
	site   files
	// requiresNumPy says that the project or a dependency lists NumPy as a requirement.
	requiresNumPy bool

	standard map[string]bool
	compiled map[string]compiled
	reached  map[string]bool
	todo     []string
	problems []string

	// searched names the modules that may export functions, and carried has the user's files that go with them.
	searched []string
	carried  files
	// libraries are the interpreter's modules that the user's code imports anywhere.
	libraries  map[string]bool
	needsNumPy bool
}

func (g *graph) follow(ctx context.Context) error {
	g.compiled, g.reached, g.libraries, g.carried = map[string]compiled{}, map[string]bool{}, map[string]bool{}, files{}
	reply, err := g.steps.ask(ctx, request{Step: "libraries"}, nil)
	if err != nil {
		return err
	}
	g.standard = reply.Libraries
	for _, part := range []files{g.steps.fixed, g.site, g.source.files} {
		if err := g.compile(ctx, part); err != nil {
			return err
		}
	}
	for _, file := range g.source.candidates {
		if name := moduleName(file); g.source.chosen || !g.compiled[file].Script {
			g.searched = append(g.searched, name)
			g.resolve(file, imported{Name: name})
		}
	}
	if g.searched == nil {
		return fmt.Errorf("%s has no module that could export a function: tests and scripts are not searched", g.source.given)
	}
	for len(g.todo) > 0 {
		round := g.todo
		g.todo = nil
		if err := g.compile(ctx, g.source.files); err != nil {
			return err
		}
		for _, file := range round {
			g.visit(file)
		}
	}
	if g.problems != nil {
		if len(g.searched) > 1 && !g.source.chosen {
			g.problems = append(g.problems, "to search only some modules for functions, list them in modules under [tool.wasmudf] in "+g.source.settingsFile)
		}
		return errors.New(strings.Join(g.problems, "\n"))
	}
	return g.carry(ctx)
}

// carry takes the files that were reached, and the rest of their packages, which may be imported by computed names.
func (g *graph) carry(ctx context.Context) error {
	for file := range g.reached {
		if content, ok := g.source.files[file]; ok {
			g.carried[file] = content
		}
	}
	rest, err := g.source.restOfPackages(g.carried)
	if err == nil {
		err = g.compile(ctx, rest)
	}
	for file, content := range rest {
		if !g.compiled[file].Script {
			g.carried[file] = content
		}
	}
	return err
}

func (g *graph) report(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(g.problems, text) {
		g.problems = append(g.problems, text)
	}
}

func (g *graph) visit(file string) {
	c, own := g.compiled[file], strings.HasPrefix(file, srcFolder)
	if own && c.Error != "" {
		g.report("%s", g.source.show(strings.TrimSpace(c.Error)))
	}
	reported := map[int]bool{}
	for _, im := range c.Imports {
		// Many packages use NumPy only if their caller has, or if it happens to be there.
		if !own && (im.Lazy || im.Optional) && !g.requiresNumPy {
			continue
		}
		// What a dependency cannot import shows when it is imported.
		if problem := g.resolve(file, im); problem != "" && own && !im.Optional && !reported[im.Line] {
			reported[im.Line] = true
			g.report("%s:%d: %s %s", g.source.show("/wasmudf/"+file), im.Line, im.Name, problem)
		}
	}
}

// resolve reaches the files of an import, or says why it cannot work.
func (g *graph) resolve(from string, im imported) (problem string) {
	top, _, _ := strings.Cut(im.Name, ".")
	if top == "" {
		return "is a relative import that leads out of every package: import it by its name, or build the folder that holds its package"
	}
	own := strings.HasPrefix(from, srcFolder)
	inSDK := slices.Contains([]string{"wasmudf", "pyspark"}, top)
	if available, standard := g.standard[top]; standard || inSDK || top == "numpy" || top == "tzdata" || top == "__main__" {
		if file := g.local(top); own && file != "" {
			g.report("%s has the name of a module that the sandbox provides: rename it", g.source.show("/wasmudf/"+file))
		}
		g.needsNumPy = g.needsNumPy || top == "numpy"
		switch {
		case inSDK:
			return g.resolveInSDK(im)
		case adviceFor(im.Name) != "" || standard && !available:
			return g.whyMissing(im.Name)
		case own && (!im.Member || im.Name == "numpy.random" || im.Name == "numpy.fft") && top != "this":
			g.libraries[im.Name] = true
		}
		return ""
	}

	find := func(name string) string { return g.site.find(siteFolder, name) }
	inSite := g.site.hasFolder(siteFolder+top) || find(top) != ""
	if g.local(top) != "" || !inSite {
		find = g.local
	}
	found := false
	for name := range prefixes(im.Name) {
		file := find(name)
		if found = file != ""; found && !g.reached[file] {
			g.reached[file], g.todo = true, append(g.todo, file)
		}
	}
	switch {
	case found:
		return ""
	case g.source.hasExtension(im.Name):
		return nativeExtension
	case im.Member || inSite && adviceFor(top) == "":
		return ""
	case adviceFor(top) == "" && g.source.hasFolder(im.Name):
		return ""
	case g.local(top) != "":
		return "is not in the project"
	}
	return g.whyMissing(im.Name)
}

func (g *graph) resolveInSDK(im imported) (problem string) {
	sdk := g.steps.fixed
	if im.Member || sdk.find(sdkFolder, im.Name) != "" || sdk.hasFolder(sdkFolder+slashed(im.Name)) {
		return ""
	}
	return g.whyMissing(im.Name)
}

// local gives the user's file for a module, if there is one.
func (g *graph) local(name string) string {
	file, err := g.source.bring(name)
	if err != nil {
		g.report("%v", err)
	}
	return file
}

// prefixes yields a, a.b and a.b.c for a.b.c.
func prefixes(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i, r := range name + "." {
			if r == '.' && !yield(name[:i]) {
				return
			}
		}
	}
}

func slashed(module string) string { return strings.ReplaceAll(module, ".", "/") }

// spellings gives the files that may be a module, in Python's order.
func spellings(module string) []string {
	return []string{slashed(module) + "/__init__.py", slashed(module) + ".py"}
}

func moduleName(file string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(file, srcFolder), ".py"), "/__init__")
	return strings.ReplaceAll(name, "/", ".")
}

func (f files) find(folder, module string) string {
	for _, file := range spellings(module) {
		if _, ok := f[folder+file]; ok {
			return folder + file
		}
	}
	return ""
}

func (f files) hasFolder(folder string) bool {
	for name := range f {
		if len(name) > len(folder) && name[len(folder)] == '/' && strings.HasPrefix(name, folder) {
			return true
		}
	}
	return false
}
