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

	"github.com/bmatcuk/doublestar/v4"
)

// maxUnlisted is the size of the largest data file that a package brings without being asked.
const maxUnlisted = 1 << 20

var (
	secretName  = regexp.MustCompile(`(?i)secret|credential|passw(or)?d|service.?account|^tokens?\.|^id_(rsa|dsa|ecdsa|ed25519)|\.(env|pem|key|p12|pfx|jks|keystore|keytab)($|\.)`)
	buildOutput = regexp.MustCompile(`\.(pyc|pyo|pyd|so|dylib|dll|wasm)$`)
)

// private tells whether a path is hidden, or has a name that secrets are kept under.
func private(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") || secretName.MatchString(part)
	})
}

// restOfPackages reads the data that the settings list, and in a project what else is in the packages of some files.
func (s *source) restOfPackages(of files) (files, error) {
	names, err := s.listedData()
	if err != nil {
		return nil, err
	}
	for _, file := range of.paths() {
		if top, rest, _ := strings.Cut(strings.TrimPrefix(file, srcFolder), "/"); rest == "__init__.py" && !s.lone {
			names = append(names, s.packageFiles(top)...)
		}
	}
	rest := files{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		content, known := s.files[srcFolder+name]
		if !known {
			if content, err = s.read(name); err != nil {
				return nil, err
			}
		}
		rest[srcFolder+name] = content
	}
	return rest, nil
}

// packageFiles follows no link.
func (s *source) packageFiles(top string) (names []string) {
	root := os.DirFS(s.root)
	_ = fs.WalkDir(root, top, func(name string, e fs.DirEntry, err error) error {
		if err != nil || name == top {
			return nil //nolint:nilerr // Python could not read it either
		}
		left := unsearched.MatchString(e.Name()) || private(e.Name()) || buildOutput.MatchString(name)
		if e.IsDir() {
			if _, err := fs.Stat(root, name+"/pyvenv.cfg"); left || err == nil {
				return fs.SkipDir
			}
		} else if info, err := e.Info(); err == nil && !left && e.Type().IsRegular() && (info.Size() <= maxUnlisted || path.Ext(name) == ".py") {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// listedData gives paths from the root. A private file is taken only if it is listed by its own name.
func (s *source) listedData() (names []string, _ error) {
	for _, listed := range s.data {
		pattern := path.Clean(listed)
		if !fs.ValidPath(pattern) {
			return nil, fmt.Errorf("%s: the data %q is not within the project", s.settingsFile, listed)
		}
		if info, err := os.Stat(filepath.Join(s.project, pattern)); err == nil && info.IsDir() {
			pattern = path.Join(pattern, "**")
		}
		found, err := doublestar.Glob(os.DirFS(s.project), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		if err != nil {
			return nil, fmt.Errorf("%s: the data %q: %w", s.settingsFile, listed, err)
		}
		found = slices.DeleteFunc(found, func(name string) bool { return name != pattern && (private(name) || buildOutput.MatchString(name)) })
		if len(found) == 0 {
			return nil, fmt.Errorf("%s: the data %q matches no file", s.settingsFile, listed)
		}
		for _, name := range found {
			within, err := filepath.Rel(s.root, filepath.Join(s.project, name))
			if err != nil || !filepath.IsLocal(within) {
				return nil, fmt.Errorf("%s: the data %s is not within %s, where the modules are", s.settingsFile, name, s.shown)
			}
			names = append(names, filepath.ToSlash(within))
		}
	}
	return names, nil
}
