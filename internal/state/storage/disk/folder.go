package disk

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/state/storage"
)

// format is the version of everything in a state folder. docs/reference/state-format.md describes it.
const format = 1

const formatPrefix = "wasmudf state format "

// The names in a state folder.
const (
	formatFile  = "FORMAT"
	commitsFile = "COMMITS"
	lockFile    = "LOCK"
	dataDir     = "data"
	scratchDir  = "scratch"
	// unfinished ends the name of a file that is being written.
	unfinished = ".new"
)

// halfMade is what a crash can leave beside the draft of the format file.
var halfMade = []string{dataDir, commitsFile, commitsFile + unfinished}

type folder struct {
	fs  vfs.FS
	dir string
}

func (f folder) path(name string) string { return f.fs.PathJoin(f.dir, name) }

// holdsState tells a state folder from one that is absent, empty or half made, and refuses any other.
func (f folder) holdsState() (bool, error) {
	names, err := f.fs.List(f.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, f.failed(err)
	}
	if slices.Contains(names, formatFile) {
		return true, f.checkFormat()
	}
	// A file system's root has lost+found, and may well be given to hold state.
	allowed := []string{lockFile, "lost+found"}
	if slices.Contains(names, formatFile+unfinished) {
		allowed = append(append(allowed, formatFile+unfinished), halfMade...)
	}
	for _, name := range names {
		if !slices.Contains(allowed, name) {
			return false, storage.Errorf("%s is not a wasmudf state folder: it holds %q, and no %s file", f.dir, name, formatFile)
		}
	}
	return false, nil
}

func (f folder) checkFormat() error {
	text, err := f.read(formatFile)
	if err != nil {
		return f.failed(err)
	}
	number, ok := strings.CutPrefix(text, formatPrefix)
	version, err := strconv.Atoi(number)
	switch {
	case !ok || err != nil || version < 1:
		return storage.Errorf("%s is not a wasmudf state folder, or is damaged: its %s file says %.40q", f.dir, formatFile, text)
	case version > format:
		return storage.Errorf("the state in %s has format %d, and this release reads up to format %d; use a newer wasmudf", f.dir, version, format)
	}
	return nil
}

// read returns a small file's one line.
func (f folder) read(name string) (string, error) {
	file, err := f.fs.Open(f.path(name))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(file, 256))
	return strings.TrimSpace(string(text)), errors.Join(err, file.Close())
}

// draft writes a file's line under its unfinished name, and publish gives it its own.
func (f folder) draft(name, line string) error {
	file, err := f.fs.Create(f.path(name+unfinished), vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = file.Write([]byte(line + "\n"))
	return errors.Join(err, file.Sync(), file.Close())
}

func (f folder) publish(name string) error {
	if err := f.fs.Rename(f.path(name+unfinished), f.path(name)); err != nil {
		return err
	}
	return f.sync(f.dir)
}

func (f folder) sync(dir string) error {
	file, err := f.fs.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func (f folder) noteCommits(n uint64) error {
	if err := f.draft(commitsFile, strconv.FormatUint(n, 10)); err != nil {
		return err
	}
	return f.publish(commitsFile)
}

// failed explains an error of the file system or of Pebble.
func (f folder) failed(err error) error {
	if err == nil {
		return nil
	}
	if _, ours := errors.AsType[*fault.Error](err); ours {
		return err
	}
	noRoom := []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}
	if filepath.Separator == '\\' {
		noRoom = []error{syscall.Errno(112), syscall.Errno(39)} // ERROR_DISK_FULL and ERROR_HANDLE_DISK_FULL
	}
	for _, full := range noRoom {
		// Pebble does not always wrap the cause.
		if errors.Is(err, full) || strings.HasSuffix(err.Error(), full.Error()) {
			return fault.Errorf(fault.ErrStorage, "there is no room for the state in %s: %v", f.dir, full)
		}
	}
	text, _, _ := strings.Cut(err.Error(), "\n")
	return storage.Errorf("the state in %s is damaged or cannot be used: %s", f.dir, text)
}
