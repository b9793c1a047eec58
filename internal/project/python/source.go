package python

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// maxSource bounds all that is read of a project.
const maxSource = 128 << 20

// source is a lone file or a project. It reads no more of the folder than is asked for.
type source struct {
	settings
	// given is the path as the user wrote it, and shown is root in that spelling.
	given, shown string
	// project is the folder that no link may lead out of, and root is the one in it that modules are imported from.
	project, root string
	lone          bool

	files files
	size  int64
	// candidates are the files to search for functions. Unless the user has chosen them, some may prove to be scripts.
	candidates []string
	chosen     bool
}

var (
	// unsearched matches the files and folders that are there for tests and tools.
	unsearched = regexp.MustCompile(`^(\..*|tests?|testdata|__pycache__|node_modules|(test_.*|.*_test|tests?|conftest|setup|noxfile|hatch_build|__main__)\.py)$`)
	importable = regexp.MustCompile(`^[^./\\:\x00]+(\.[^./\\:\x00]+)*$`)
)

func readSource(given string) (*source, error) {
	resolved, err := filepath.Abs(given)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return nil, err
	}
	s := &source{given: given, shown: given, project: resolved, root: resolved, files: files{}}
	if info, err := os.Stat(resolved); err == nil && info.IsDir() {
		return s, s.readProject()
	}
	s.shown, s.project, s.root, s.lone, s.chosen = filepath.Dir(given), filepath.Dir(resolved), filepath.Dir(resolved), true, true
	text, err := s.readFile(resolved, given)
	if err != nil {
		return nil, err
	}
	file := srcFolder + strings.ReplaceAll(strings.TrimSuffix(filepath.Base(given), ".py"), ".", "_") + ".py"
	s.files[file], s.candidates = text, []string{file}
	s.settings, err = scriptSettings(given, text)
	return s, err
}

func (s *source) readProject() (err error) {
	if s.settings, err = projectSettings(s.given); err != nil {
		return err
	}
	src := filepath.Join(s.project, "src")
	if info, err := os.Lstat(src); err == nil && info.IsDir() && !isPackage(src) && len(modulesIn(src, "")) > 0 {
		s.root, s.shown = src, filepath.Join(s.given, "src")
	}
	names := modulesIn(s.root, "")
	if s.chosen = s.modules != nil; s.chosen {
		names = nil
		for _, name := range s.modules {
			names = append(names, name)
			if folder := filepath.Join(s.root, slashed(name)); importable.MatchString(name) && isPackage(folder) {
				names = append(names, modulesIn(folder, name+".")...)
			}
		}
	}
	for _, name := range names {
		switch file, err := s.bring(name); {
		case err != nil:
			return err
		case file == "" && s.chosen:
			return fmt.Errorf("%s: there is no module %q in %s", s.settingsFile, name, s.shown)
		case file != "" && !slices.Contains(s.candidates, file):
			s.candidates = append(s.candidates, file)
		}
	}
	return nil
}

func isPackage(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, "__init__.py"))
	return err == nil
}

// modulesIn names the modules in a folder and in its packages, less those of tests and tools.
func modulesIn(folder, prefix string) (names []string) {
	entries, _ := os.ReadDir(folder) // one that cannot be read has no modules to Python either
	for _, e := range entries {
		name, isFile := strings.CutSuffix(e.Name(), ".py")
		switch within := filepath.Join(folder, e.Name()); {
		case unsearched.MatchString(e.Name()) || strings.Contains(name, ".") || name == "__init__" && prefix != "":
		case e.IsDir() && isPackage(within):
			names = append(append(names, prefix+name), modulesIn(within, prefix+name+".")...)
		case isFile && !e.IsDir():
			names = append(names, prefix+name)
		}
	}
	return names
}

// bring reads the file of a module, and gives its path, or nothing if there is none.
func (s *source) bring(module string) (file string, err error) {
	if file = s.files.find(srcFolder, module); file != "" || !importable.MatchString(module) {
		return file, nil
	}
	for _, name := range spellings(module) {
		if info, err := os.Lstat(filepath.Join(s.root, name)); err == nil && !info.IsDir() {
			content, err := s.read(name)
			if err != nil {
				return "", err
			}
			s.files[srcFolder+name] = content
			return srcFolder + name, nil
		}
	}
	return "", nil
}

// read takes a path from the root. A link must not smuggle in a file that would not be taken under its own name.
func (s *source) read(name string) ([]byte, error) {
	named, shown := filepath.Join(s.root, name), filepath.Join(s.shown, name)
	resolved, err := filepath.EvalSymlinks(named)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", shown, err)
	}
	// EvalSymlinks also corrects the case of letters on Windows.
	if !strings.EqualFold(resolved, named) {
		within, err := filepath.Rel(s.project, resolved)
		if err != nil || !filepath.IsLocal(within) || private(filepath.ToSlash(within)) || path.Ext(name) != filepath.Ext(within) {
			return nil, fmt.Errorf("%s is reached by a link that leads out of the project, or to a hidden file or one of another kind: put a copy there", shown)
		}
	}
	return s.readFile(resolved, shown)
}

func (s *source) readFile(file, shown string) ([]byte, error) {
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a plain file", shown)
	}
	if s.size += info.Size(); s.size > maxSource {
		return nil, fmt.Errorf("with %s, the guest's files pass %d MiB: give large data as a side file", shown, maxSource>>20)
	}
	return os.ReadFile(file)
}

// hasFolder tells whether a module could be a package without __init__.py.
func (s *source) hasFolder(module string) bool {
	info, err := os.Stat(filepath.Join(s.root, slashed(module)))
	return importable.MatchString(module) && err == nil && info.IsDir()
}

var extensionName = regexp.MustCompile(`^([^.]+)\.(.+\.)?(so|pyd|pyx)$`)

func (s *source) hasExtension(module string) bool {
	folder, last := path.Split(slashed(module))
	entries, _ := os.ReadDir(filepath.Join(s.root, folder))
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		match := extensionName.FindStringSubmatch(e.Name())
		return match != nil && match[1] == last
	})
}

// show turns the sandbox's paths in a message into the user's.
func (s *source) show(text string) string {
	folder := ""
	if shown := filepath.Clean(s.shown); shown != "." {
		folder = shown + string(filepath.Separator)
	}
	return strings.ReplaceAll(text, "/wasmudf/"+srcFolder, folder)
}
