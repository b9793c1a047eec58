package files

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"os"
)

// source is the bytes of an input: a file, a pipe or a device.
type source struct {
	// The buffer is small, so that large reads go straight to their destination.
	*bufio.Reader
	file    *io.SectionReader // the same bytes, if they can be read in any order
	closers []io.Closer
	counted io.LimitedReader
}

func openSource(ctx context.Context, path string, options ReadOptions) (*source, error) {
	s, in := &source{}, options.Stdin
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		s.closers, in = append(s.closers, f), f
	}
	if f, ok := in.(*os.File); ok {
		s.file = options.Meter.watch(restOf(f))
	}
	if s.file != nil {
		in = io.NewSectionReader(s.file, 0, s.file.Size())
	}
	s.counted = io.LimitedReader{R: contextReader{ctx, in}, N: math.MaxInt64}
	s.Reader = bufio.NewReaderSize(&s.counted, headSize)
	return s, nil
}

// restOf returns what is unread of a regular file, and nil for any other kind.
func restOf(f *os.File) *io.SectionReader {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	at, err := f.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return io.NewSectionReader(f, at, info.Size()-at)
}

// consumed is the number of bytes that have been read.
func (s *source) consumed() int64 { return math.MaxInt64 - s.counted.N - int64(s.Buffered()) }

// peek returns up to n bytes, which are valid until the next read.
func (s *source) peek(n int) ([]byte, error) {
	head, err := s.Peek(n)
	if err == io.EOF {
		err = nil
	}
	return head, err
}

// seekable returns the whole input, after copying it to a temporary file if it is a pipe.
func (s *source) seekable() (*io.SectionReader, error) {
	if s.file != nil {
		return s.file, nil
	}
	spool, err := newSpool()
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, spool)
	size, err := io.Copy(spool, s.Reader)
	if err != nil {
		return nil, fmt.Errorf("copying it to a temporary file: %w", err)
	}
	return io.NewSectionReader(spool, 0, size), nil
}

func (s *source) close() {
	for _, c := range s.closers {
		_ = c.Close() // nothing written to these is wanted afterwards
	}
}

// fromStart reads a file anew, until ctx ends.
func fromStart(ctx context.Context, file *io.SectionReader) io.Reader {
	return contextReader{ctx, io.NewSectionReader(file, 0, file.Size())}
}

type contextReader struct {
	ctx context.Context
	r   io.Reader
}

func (c contextReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}

// spool is a temporary file that is gone once closed.
type spool struct {
	*os.File
	unlinked bool
}

func newSpool() (*spool, error) {
	f, err := os.CreateTemp("", "wasmudf-spool-")
	if err != nil {
		return nil, fmt.Errorf("making a temporary file: %w", err)
	}
	// Where an open file can be removed, not even a killed process leaves it behind.
	return &spool{File: f, unlinked: os.Remove(f.Name()) == nil}, nil
}

func (s *spool) Close() error {
	err := s.File.Close()
	if !s.unlinked {
		_ = os.Remove(s.Name())
	}
	return err
}
