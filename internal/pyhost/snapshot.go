package pyhost

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/wasmudf/wasmudf/internal/job"
	"github.com/wasmudf/wasmudf/runtime"
)

// A module's hosts share its side files as a tar archive, in a file without a name that the client keeps open.
// The first host writes what its runtime reads, so the runtime's rules apply, and the others get the very same bytes.

// sideFiles records the granted files in the snapshot. If there are none, it gives those that the snapshot has.
func (r *request) sideFiles(granted job.SideFiles, snapshot *os.File) (fs.FS, error) {
	if len(granted) == 0 {
		return newReplay(snapshot)
	}
	files, err := runtime.Mount(granted)
	if err != nil {
		return nil, r.badOption("files", err)
	}
	// The writer has no buffer, and its reader needs no trailer.
	return recorder{files, tar.NewWriter(snapshot)}, nil
}

// recorder copies each folder, link and file into an archive as it is read.
type recorder struct {
	fs.FS
	archive *tar.Writer
}

func (r recorder) add(header tar.Header, err error) error {
	if err != nil {
		return err
	}
	return copyFailure(r.archive.WriteHeader(&header))
}

func copyFailure(err error) error {
	// A file that has grown is for the runtime to report.
	if err == nil || errors.Is(err, tar.ErrWriteTooLong) {
		return nil
	}
	return fmt.Errorf("cannot copy them to the temporary folder, which TMPDIR sets: %w", err)
}

func (r recorder) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(r.FS, name)
	return entries, r.add(tar.Header{Typeflag: tar.TypeDir, Name: name}, err)
}

func (r recorder) ReadLink(name string) (string, error) {
	target, err := fs.ReadLink(r.FS, name)
	return target, r.add(tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target}, err)
}

func (r recorder) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(r.FS, name) }

func (r recorder) Open(name string) (fs.File, error) {
	file, err := r.FS.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil {
		err = r.add(tar.Header{Typeflag: tar.TypeReg, Name: name, Size: info.Size()}, nil)
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return recordedFile{file, r.archive}, nil
}

type recordedFile struct {
	fs.File
	archive *tar.Writer
}

func (f recordedFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	if _, failed := f.archive.Write(p[:n]); copyFailure(failed) != nil {
		return 0, copyFailure(failed)
	}
	return n, err
}

// replay is as much of a file system as the runtime needs, over what a recorder wrote.
type replay map[string]*member

type member struct {
	*io.SectionReader
	header  *tar.Header
	entries []fs.DirEntry
}

func (m *member) Stat() (fs.FileInfo, error) { return m.header.FileInfo(), nil }
func (m *member) Close() error               { return nil }

// newReplay reads by offset, as all hosts share the file's position.
func newReplay(file *os.File) (replay, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	whole := io.NewSectionReader(file, 0, info.Size())
	members, archive := replay{}, tar.NewReader(whole)
	for {
		header, err := archive.Next()
		if err == io.EOF {
			return members, nil
		} else if err != nil {
			return nil, err
		}
		if folder := members[path.Dir(header.Name)]; folder != nil {
			folder.entries = append(folder.entries, fs.FileInfoToDirEntry(header.FileInfo()))
		}
		offset, _ := whole.Seek(0, io.SeekCurrent)
		members[header.Name] = &member{SectionReader: io.NewSectionReader(file, offset, header.Size), header: header}
	}
}

// The runtime asks only for names that it has listed, and opens each file once.

func (r replay) Open(name string) (fs.File, error)          { return r[name], nil }
func (r replay) ReadDir(name string) ([]fs.DirEntry, error) { return r[name].entries, nil }
func (r replay) ReadLink(name string) (string, error)       { return r[name].header.Linkname, nil }
func (r replay) Lstat(name string) (fs.FileInfo, error)     { return r[name].Stat() }
