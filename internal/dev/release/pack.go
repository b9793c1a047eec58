package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"
)

// fileTime is fixed, so that the same source and toolchain give the same checksums. It is the
// earliest year that a zip file can hold.
var fileTime = time.Date(1980, time.January, 2, 0, 0, 0, 0, time.UTC)

func packTar(folder string, files contents) ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	w := tar.NewWriter(compressed)
	err := files.write(folder, func(name string, mode fs.FileMode, size int) (io.Writer, error) {
		return w, w.WriteHeader(&tar.Header{Name: name, Mode: int64(mode), Size: int64(size), ModTime: fileTime})
	})
	err = errors.Join(err, w.Close(), compressed.Close())
	return out.Bytes(), err
}

func packZip(folder string, files contents) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	err := files.write(folder, func(name string, mode fs.FileMode, _ int) (io.Writer, error) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: fileTime}
		header.SetMode(mode)
		return w.CreateHeader(header)
	})
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

// write copies each file, in the order of their names, to the entry that start begins for it.
func (c contents) write(folder string, start func(name string, mode fs.FileMode, size int) (io.Writer, error)) error {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		data, err := os.ReadFile(c[name].source)
		if err != nil {
			return err
		}
		if edit := c[name].edit; edit != nil {
			data = []byte(edit(string(data)))
		}
		w, err := start(folder+"/"+name, c[name].mode, len(data))
		if err == nil {
			_, err = w.Write(data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
