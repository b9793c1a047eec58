package python

import (
	"context"
	"errors"
	"fmt"
	"path"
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
		if name := moduleName(file); g.source.chosen || g.wanted(file) {
			g.searched = append(g.searched, name)
			g.resolve(imported{Name: name})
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

// wanted tells whether a .py file is to be taken though nothing imports it.
func (g *graph) wanted(file string) bool {
	c := g.compiled[file]
	return c.Declares || !c.Script && !private(file)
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
		if path.Ext(file) != ".py" || g.wanted(file) {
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
	c := g.compiled[file]
	if !strings.HasPrefix(file, srcFolder) {
		for _, im := range c.Imports {
			g.followDependency(im)
		}
		return
	}
	if c.Error != "" {
		g.report("%s", g.source.show(strings.TrimSpace(c.Error)))
	}
	reported := map[int]bool{}
	for _, im := range c.Imports {
		if problem := g.resolve(im); problem != "" && !im.Optional && !reported[im.Line] {
			reported[im.Line] = true
			g.report("%s:%d: %s %s", g.source.show("/wasmudf/"+file), im.Line, im.Name, problem)
		}
	}
}

// followDependency only looks for NumPy. What a dependency cannot import shows when it is imported, and it
// has no say in which of the user's files are taken.
func (g *graph) followDependency(im imported) {
	// Many packages use NumPy only if their caller has, or if it happens to be there.
	if g.requiresNumPy || !im.Lazy && !im.Optional {
		g.needsNumPy = g.needsNumPy || topOf(im.Name) == "numpy"
		g.reach(im.Name, g.installed)
	}
}

// reach marks the files of a module and of its packages, and tells whether the module itself has one.
func (g *graph) reach(module string, find func(module string) (file string)) (found bool) {
	for name := range prefixes(module) {
		file := find(name)
		if found = file != ""; found && !g.reached[file] {
			g.reached[file], g.todo = true, append(g.todo, file)
		}
	}
	return found
}

// resolve reaches the files of one of the user's imports, or says why it cannot work.
func (g *graph) resolve(im imported) (problem string) {
	top := topOf(im.Name)
	if _, standard := g.standard[top]; standard || slices.Contains(provided, top) {
		return g.resolveProvided(im)
	}
	switch {
	case top == "":
		return "is a relative import that leads out of every package: import it by its name, or build the folder that holds its package"
	case g.local(top) == "" && (g.installed(top) != "" || g.site.hasFolder(siteFolder+top)):
		g.reach(im.Name, g.installed)
		return adviceFor(top)
	case g.reach(im.Name, g.local):
		return ""
	case g.source.hasExtension(im.Name):
		return nativeExtension
	case im.Member, adviceFor(top) == "" && g.source.hasFolder(im.Name):
		return ""
	case g.local(top) != "":
		return "is not in the project"
	}
	return g.whyMissing(im.Name)
}

// provided are the modules that every guest has, besides the standard library.
var provided = []string{"wasmudf", "pyspark", "numpy", "tzdata", "__main__"}

func (g *graph) resolveProvided(im imported) (problem string) {
	top, sdk := topOf(im.Name), g.steps.fixed
	if file := g.local(top); file != "" && top != "__main__" {
		g.report("%s has the name of a module that the sandbox provides: rename it", g.source.show("/wasmudf/"+file))
	}
	g.needsNumPy = g.needsNumPy || top == "numpy"
	switch available, standard := g.standard[top]; {
	case top == "wasmudf" || top == "pyspark":
		if !im.Member && sdk.find(sdkFolder, im.Name) == "" && !sdk.hasFolder(sdkFolder+slashed(im.Name)) {
			return g.whyMissing(im.Name)
		}
	case adviceFor(im.Name) != "" || standard && !available:
		return g.whyMissing(im.Name)
	case !im.Member || im.Name == "numpy.random" || im.Name == "numpy.fft": // NumPy imports these when they are first used
		g.libraries[im.Name] = true
	}
	return ""
}

func (g *graph) installed(module string) string { return g.site.find(siteFolder, module) }

// local gives the user's file for a module, if there is one.
func (g *graph) local(name string) string {
	file, err := g.source.bring(name)
	if err != nil {
		g.report("%v", err)
	}
	return file
}
