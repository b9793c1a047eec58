package runtime

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wasmudf/wasmudf/internal/fault"
)

// Mount joins files and folders of this machine into one tree for [WithFiles]. paths maps each name that the guest
// may open to the path of a file or folder. A link in such a folder cannot lead out of it.
//
// The tree serves WithFiles alone, and is not a complete fs.FS. With no paths it is nil, which grants no files.
func Mount(paths map[string]string) (fs.FS, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	all := mounts{}
	for _, given := range slices.Sorted(maps.Keys(paths)) {
		name := path.Clean("./" + given)
		info, err := os.Stat(paths[given])
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, fault.Errorf(ErrUsage, "cannot grant %s as %s: %v", paths[given], given, failed.Err)
		}
		if given == "" || !fs.ValidPath(name) || name == "." && !info.IsDir() {
			return nil, fault.Errorf(ErrUsage, "%q is no name for the side file %s", given, paths[given])
		}
		for other := range all {
			if _, inside := within(name, other); inside || strings.HasPrefix(other, name+"/") || name == "." {
				return nil, fault.Errorf(ErrUsage, "the side files' names %s and %s overlap", other, name)
			}
		}
		all[name] = paths[given]
	}
	return all, nil
}

// within gives the path to name from a folder.
func within(name, folder string) (rest string, ok bool) {
	switch {
	case name == folder:
		return ".", true
	case folder == ".":
		return name, true
	}
	return strings.CutPrefix(name, folder+"/")
}

// mounts is as much of a file system as a snapshot needs. A path that the user gave may be a link. Below it,
// an os.Root keeps any link from leading out.
type mounts map[string]string

func (m mounts) locate(name string) (granted, rest string, ok bool) {
	for at, granted := range m {
		if rest, ok := within(name, at); ok {
			return granted, filepath.FromSlash(rest), true
		}
	}
	return "", "", false
}

func (m mounts) Open(name string) (fs.File, error) {
	switch granted, rest, ok := m.locate(name); {
	case !ok:
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	case rest == ".":
		return os.Open(granted)
	default:
		return os.OpenInRoot(granted, rest)
	}
}

func (m mounts) ReadDir(name string) ([]fs.DirEntry, error) {
	if _, _, ok := m.locate(name); ok {
		return fs.ReadDir(struct{ fs.FS }{m}, name)
	}
	entries := map[string]fs.DirEntry{}
	for at, granted := range m {
		rest, ok := within(at, name)
		if !ok {
			continue
		}
		first, _, deeper := strings.Cut(rest, "/")
		entry := mountInfo{name: first, mode: fs.ModeDir}
		if !deeper {
			info, err := os.Stat(granted)
			if err != nil {
				return nil, err
			}
			entry.mode, entry.size = info.Mode(), info.Size()
		}
		entries[first] = fs.FileInfoToDirEntry(entry)
	}
	return slices.Collect(maps.Values(entries)), nil
}

// ReadLink refuses a link out of its folder, which might else lead to another of the side files.
func (m mounts) ReadLink(name string) (string, error) {
	granted, rest, _ := m.locate(name)
	link := filepath.Join(granted, rest)
	target, err := os.Readlink(link)
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(granted)
	if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }()
	if _, err := root.Stat(rest); err != nil {
		return "", fmt.Errorf("%s is a link to %s, and a link must be relative and lead to something within its granted folder; "+
			"grant its target by itself", link, target)
	}
	return filepath.ToSlash(target), nil
}

func (m mounts) Lstat(name string) (fs.FileInfo, error) {
	granted, rest, _ := m.locate(name)
	return os.Lstat(filepath.Join(granted, rest))
}

// mountInfo describes a granted path under its name, or a folder above that.
type mountInfo struct {
	name string
	mode fs.FileMode
	size int64
}

func (i mountInfo) Name() string       { return i.name }
func (i mountInfo) Size() int64        { return i.size }
func (i mountInfo) Mode() fs.FileMode  { return i.mode }
func (i mountInfo) ModTime() time.Time { return time.Time{} }
func (i mountInfo) IsDir() bool        { return i.mode.IsDir() }
func (i mountInfo) Sys() any           { return nil }
