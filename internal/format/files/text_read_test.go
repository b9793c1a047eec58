package files_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/klauspost/compress/zstd"

	"github.com/wasmudf/wasmudf/internal/dev/filetest"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/format/files"
	"github.com/wasmudf/wasmudf/internal/format/text"
)

var compressions = map[string]func(io.Writer) io.WriteCloser{
	".gz": func(out io.Writer) io.WriteCloser { return gzip.NewWriter(out) },
	".zst": func(out io.Writer) io.WriteCloser {
		w, _ := zstd.NewWriter(out, zstd.WithEncoderConcurrency(1))
		return w
	},
}

func squeeze(t *testing.T, extension string, content []byte) []byte {
	var out bytes.Buffer
	w := compressions[extension](&out)
	_, err := w.Write(content)
	testkit.Must(t, err)
	testkit.Must(t, w.Close())
	return out.Bytes()
}

func TestCompressedFiles(t *testing.T) {
	in := filetest.Column(t, arrow.PrimitiveTypes.Int64, `[1, null, 3]`)
	for extension := range compressions {
		for _, format := range files.InputFormats {
			plain := in.Encode(t, format)
			packed := squeeze(t, extension, plain)
			// Tools that compress in parallel write several members.
			joined := append(squeeze(t, extension, plain[:3]), squeeze(t, extension, plain[3:])...)
			for _, content := range [][]byte{packed, joined} {
				got, err := filetest.Read(t, filetest.TempFile(t, "v."+string(format)+extension, content), files.ReadOptions{})
				testkit.Must(t, err)
				filetest.WantText(t, got.JSON(t), in.JSON(t))
				filetest.WantText(t, filetest.MustRead(t, content).JSON(t), in.JSON(t))
			}
		}
	}
}

func TestCutOrDamagedCompression(t *testing.T) {
	for extension := range compressions {
		packed := squeeze(t, extension, []byte("a,b\n"+strings.Repeat("1,2\n", 100_000)))
		for size := 4; size < len(packed); size += 1 + size/8 {
			_, err := filetest.Read(t, "-", filetest.Pipe(packed[:size]))
			filetest.WantInputError(t, err, "damaged or cut off")
		}
		packed[len(packed)-1] ^= 1
		_, err := filetest.Read(t, filetest.TempFile(t, "v.csv"+extension, packed), files.ReadOptions{})
		filetest.WantInputError(t, err, "damaged or cut off")
	}
}

// endless repeats a byte, and counts it.
type endless struct {
	c    byte
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	e.read += copy(p, bytes.Repeat([]byte{e.c}, len(p)))
	return len(p), nil
}

func TestEndlessRowOnAPipeIsRefused(t *testing.T) {
	for c, want := range map[byte]string{'x': "line 1 is longer than 64 MiB", ',': "line 1 has more than 100000 fields"} {
		in := &endless{c: c}
		_, err := filetest.Read(t, "-", files.ReadOptions{Stdin: in})
		filetest.WantInputError(t, err, want)
		if in.read > 65<<20 {
			t.Errorf("%d bytes were read", in.read)
		}
	}
}

func TestForeignFiles(t *testing.T) {
	for content, want := range map[string]string{
		"":                                      "empty",
		"PK\x03\x04\x14":                        "workbook",
		"\xd0\xcf\x11\xe0\xa1":                  "workbook",
		"<?xml version=\"1.0\"?>\n<Workbook>\n": "workbook",
		"\ufeff<html>\n<table>\n":               "workbook",
		string(squeeze(t, ".gz", []byte("PK\x03\x04\x14"))): "workbook",
		"\xfd7zXZ\x00":         "xz",
		"FEA1\x00\x00\x00\x00": "Feather version 1",
		"BZh91AY&SY":           "bzip2",
		"\x7fELF\x02\x00a":     "not Arrow, Parquet or text",
		string(squeeze(t, ".gz", squeeze(t, ".zst", []byte("a\n")))): "compressed twice",
	} {
		_, err := filetest.Read(t, filetest.TempFile(t, "v.csv", []byte(content)), files.ReadOptions{})
		filetest.WantInputError(t, err, "v.csv", want)
	}
}

func TestHeaderOnly(t *testing.T) {
	got := filetest.MustRead(t, []byte("PAR1,price\n"))
	if got.Types() != "string string" || len(got.Batches) != 0 {
		t.Errorf("got %s in %d batches", got.Types(), len(got.Batches))
	}
}

func TestEmptyJSONLinesHaveNoRows(t *testing.T) {
	wanted := text.Options{Wants: []text.Want{{Name: "n", Type: arrow.PrimitiveTypes.Int32}}}
	for name, format := range map[string]files.Format{"v.jsonl": "", "v.txt": files.JSONLines} {
		got, err := filetest.Read(t, filetest.TempFile(t, name, nil), files.ReadOptions{Format: format, Text: wanted})
		testkit.Must(t, err)
		if got.Types() != "int32" || len(got.Batches) != 0 {
			t.Errorf("%s has %s in %d batches", name, got.Types(), len(got.Batches))
		}
	}
}

func TestEmptyJSONLinesGetANote(t *testing.T) {
	r, err := files.Open(t.Context(), "-", files.ReadOptions{Stdin: strings.NewReader(""), Format: files.JSONLines, Text: text.Options{Wants: []text.Want{{Name: "n"}}}})
	testkit.Must(t, err)
	defer r.Release()
	filetest.WantText(t, strings.Join(r.Notes(), "; "), "standard input: it is empty, and is read as no rows")
}

func TestFormatFlagFixesTheTab(t *testing.T) {
	path := filetest.TempFile(t, "v.tsv", []byte("a,b\n1,x\n"))
	for format, want := range map[files.Format]string{"": `{"a":1,"b":"x"}`, files.TSV: `{"a,b":"1,x"}`} {
		got, err := filetest.Read(t, path, files.ReadOptions{Format: format})
		testkit.Must(t, err)
		filetest.WantText(t, got.JSON(t), want)
	}
}
