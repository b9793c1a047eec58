package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/format/guard"
)

// ErrClosedPipe says that whoever was reading an output has gone.
var ErrClosedPipe = errors.New("the output's reader has gone")

// Output is a destination that changes only on Commit, if it is a regular file. Standard output,
// devices and named pipes get the bytes as they are written.
type Output struct {
	// Style may be set before a Writer is made.
	Style Style

	name string
	w    io.Writer
	file *os.File // nil for standard output, and once closed

	temporary, target string // the first is renamed to the second
	written           bool
	err               error // of the first failed write
}

// Style suits a format to where it is going.
type Style struct {
	// Width is that of the terminal that shows a table, or 0.
	Width int
	// EscapeFormulas keeps a spreadsheet from evaluating the text of CSV and TSV.
	EscapeFormulas bool
	// Compression is Parquet's: one of parquet.Codecs, or empty.
	Compression string
}

// Standard is standard output, which needs no Commit or Discard.
func Standard(stdout io.Writer) *Output { return &Output{name: "standard output", w: stdout} }

// Create opens path for writing, or stdout for "-". The caller must call Discard in the end.
func Create(path string, stdout io.Writer) (*Output, error) {
	if path == "-" {
		return Standard(stdout), nil
	}
	return (&Output{name: path}).opened(path)
}

// WriteFile gives a path, or stdout for "-", all of its content at once.
func WriteFile(path string, stdout io.Writer, content []byte) error {
	out, err := Create(path, stdout)
	if err != nil {
		return err
	}
	defer out.Discard()
	if _, err := out.Write(content); err != nil {
		return err
	}
	return out.Commit()
}

func (o *Output) opened(path string) (*Output, error) {
	if err := o.open(path); err != nil {
		o.Discard()
		return nil, o.fail(err)
	}
	o.w = o.file
	return o, nil
}

func (o *Output) open(path string) (err error) {
	old, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// A descriptor's name may lead to a regular file, which the shell opened and must stay the same.
	descriptor := path == "/dev/stdout" || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/")
	if descriptor || old != nil && !old.Mode().IsRegular() {
		o.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		return err
	}

	o.target = followLinks(path)
	dir, _ := filepath.Split(o.target)
	temporary := dir + temporaryName()
	mode := fs.FileMode(0o666) // less the umask, which os.CreateTemp would not apply
	if old != nil {
		mode = old.Mode().Perm()
	}
	if o.file, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
		return err
	}
	o.temporary = temporary
	if old != nil {
		_ = o.file.Chmod(mode) // some file systems have no modes
	}
	return nil
}

// followLinks returns the file that a symbolic link names, which need not exist.
func followLinks(path string) string {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path) // not Join, which would drop a ".." that follows a link
			target = dir + target
		}
		path = target
	}
	return path
}

func (o *Output) Write(p []byte) (int, error) {
	if o.err != nil {
		return 0, o.err
	}
	o.written = true
	n, err := o.w.Write(p)
	if err != nil {
		o.err = o.fail(err)
	}
	return n, o.err
}

// Commit makes what was written durable, and puts it in place.
func (o *Output) Commit() error {
	if o.err != nil || o.file == nil {
		return o.err
	}
	var err error
	if o.temporary != "" {
		err = o.file.Sync()
	}
	if closeErr := o.file.Close(); err == nil {
		err = closeErr
	}
	o.file = nil
	if err == nil && o.temporary != "" {
		if err = os.Rename(o.temporary, o.target); err == nil {
			o.temporary = ""
			syncFolder(filepath.Dir(o.target))
		}
	}
	if err != nil {
		return o.fail(err)
	}
	return nil
}

// syncFolder makes a rename durable, on systems where a folder can be synced.
func syncFolder(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}

// Discard drops what has not been committed. It does nothing after a successful Commit.
func (o *Output) Discard() {
	if o.file != nil {
		_ = o.file.Close()
		o.file = nil
	}
	if o.temporary != "" {
		_ = os.Remove(o.temporary)
		o.temporary = ""
	}
}

// fail words an error of writing. A failed write comes first, however an encoder has wrapped it.
func (o *Output) fail(err error) error {
	const windowsPipeClosed, windowsPipeBroken = syscall.Errno(232), syscall.Errno(109)
	switch {
	case o.err != nil:
		return o.err
	case errors.Is(err, syscall.EPIPE), errors.Is(err, io.ErrClosedPipe),
		os.PathSeparator == '\\' && (errors.Is(err, windowsPipeClosed) || errors.Is(err, windowsPipeBroken)):
		return ErrClosedPipe
	}
	return fault.Errorf(fault.ErrInput, "cannot write %s: %s", o.name, guard.Cause(err))
}
