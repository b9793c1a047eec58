package files_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/wasmudf/wasmudf/internal/dev/filetest"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/format/files"
)

func TestContentBeatsTheName(t *testing.T) {
	in := filetest.Sample(t)
	for _, format := range filetest.BinaryFormats {
		got, err := filetest.Read(t, filetest.TempFile(t, "in.csv", in.Encode(t, format)), files.ReadOptions{Format: files.TSV})
		testkit.Must(t, err)
		filetest.WantText(t, got.JSON(t), in.JSON(t))
		filetest.WantText(t, filetest.MustRead(t, in.Encode(t, format)).JSON(t), in.JSON(t))

		empty := filetest.MustRead(t, filetest.Table{Schema: in.Schema}.Encode(t, format))
		if empty.Types() != in.Types() || len(empty.Batches) != 0 {
			t.Errorf("%s without rows: got %s in %d batches", format, empty.Types(), len(empty.Batches))
		}
	}
}

// Only a stream may stop between messages: here after its schema and after each batch.
func TestEveryCutIsAnErrorOrHasANote(t *testing.T) {
	in := filetest.Sample(t)
	for _, format := range filetest.BinaryFormats {
		whole, passed := in.Encode(t, format), 0
		for n := range whole {
			options := filetest.Pipe(whole[:n])
			options.Format = format
			r, err := files.Open(t.Context(), "-", options)
			if err == nil {
				if _, err = testkit.Rows(r); err == nil {
					passed++
					filetest.WantText(t, strings.Join(r.Notes(), "; "),
						"standard input: the Arrow stream has no end marker; if its writer was stopped early, rows are missing")
				}
				r.Release()
			}
			if err != nil {
				filetest.WantInputError(t, err, "standard input")
			}
		}
		if want := map[files.Format]int{files.ArrowStream: 1 + len(in.Batches)}[format]; passed != want {
			t.Errorf("%s: %d cuts passed, want %d", format, passed, want)
		}
	}
}

func TestEndMarkerIsOptional(t *testing.T) {
	in := filetest.Sample(t)
	whole := in.Encode(t, files.ArrowStream)
	for notes, content := range [][]byte{whole, whole[:len(whole)-8]} {
		r, err := files.Open(t.Context(), filetest.TempFile(t, "in.arrows", content), files.ReadOptions{})
		testkit.Must(t, err)
		early := r.Notes()
		rows, err := testkit.Rows(r)
		if err != nil || int64(len(rows)) != in.Rows() || len(early) != 0 || len(r.Notes()) != notes {
			t.Errorf("got %q, %v, and the notes %q and then %q", rows, err, early, r.Notes())
		}
		r.Release()
	}
}

func TestDamageLosesNoRowOrColumn(t *testing.T) {
	in := filetest.Sample(t)
	for _, format := range filetest.BinaryFormats {
		whole := in.Encode(t, format)
		for i := range whole {
			for mask := 1; mask < 256; mask += testkit.Scale(126, 1) {
				damaged := slices.Clone(whole)
				damaged[i] ^= byte(mask)
				got, err := filetest.ReadBytes(t, format, damaged)
				if err != nil {
					continue
				}
				if got.Rows() != in.Rows() || got.Schema.NumFields() != in.Schema.NumFields() {
					t.Errorf("%s with byte %d ^ %#x: %d rows of %s", format, i, mask, got.Rows(), got.Types())
				}
				got.Encode(t, files.JSONLines)
			}
		}
	}
}

func TestBadValueNamesItsPlace(t *testing.T) {
	stream := bytes.Replace(filetest.Sample(t).Encode(t, files.ArrowStream), []byte("cd"), []byte("c\xff"), 1)
	_, err := filetest.Read(t, filetest.TempFile(t, "in.arrows", stream), files.ReadOptions{})
	filetest.WantInputError(t, err, "in.arrows", `column "name", row 4`)
}

func TestOpenStopsWaitingWhenCancelled(t *testing.T) {
	silent, writer := io.Pipe()
	defer func() { testkit.Must(t, writer.Close()) }()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = writer.Write([]byte("a")) // returns once Open is reading
		cancel()
	}()
	if _, err := files.Open(ctx, "-", files.ReadOptions{Stdin: silent}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSlicedListViews(t *testing.T) {
	view := arrow.ListViewOf(arrow.PrimitiveTypes.Int32)
	for _, in := range []filetest.Table{
		filetest.Column(t, view, `[[1], null, [2, 3], [], [4]]`),
		filetest.Column(t, arrow.ListOf(view), `[[[1]], [[2, 3], null], [[4]]]`),
	} {
		for _, format := range filetest.BinaryFormats {
			filetest.WantText(t, filetest.MustRead(t, in.Sliced(2).Encode(t, format)).JSON(t), in.JSON(t))
		}
	}
}

func TestExtensionsKeepTheirNames(t *testing.T) {
	for name, storage := range map[string]filetest.Table{
		"arrow.json":   filetest.Column(t, arrow.BinaryTypes.LargeString, `["1"]`),
		"arrow.opaque": filetest.Column(t, filetest.CodedStrings, `["a"]`),
		"arrow.bool8":  filetest.Column(t, arrow.PrimitiveTypes.Int8, `[1]`),
	} {
		field := storage.Schema.Field(0)
		field.Metadata = arrow.MetadataFrom(map[string]string{ipc.ExtensionTypeKeyName: name, ipc.ExtensionMetadataKeyName: ""})
		schema := arrow.NewSchema([]arrow.Field{field}, nil)
		in := filetest.Table{Schema: schema, Batches: []arrow.RecordBatch{array.NewRecordBatch(schema, storage.Batches[0].Columns(), 1)}}
		for _, format := range filetest.BinaryFormats {
			got := filetest.MustRead(t, filetest.MustRead(t, filetest.WriteIPC(t, files.ArrowStream, in)).Encode(t, format))
			filetest.WantText(t, got.Schema.Field(0).Metadata.ToMap()[ipc.ExtensionTypeKeyName], name)
			filetest.WantText(t, got.JSON(t), in.JSON(t))
		}
	}
}

func TestAbortedStreamIsNotComplete(t *testing.T) {
	in := filetest.Sample(t)
	var stream bytes.Buffer
	out, err := files.Create("-", &stream)
	testkit.Must(t, err)
	w, err := files.NewWriter(out, files.ArrowStream, in.Schema)
	testkit.Must(t, err)
	testkit.Must(t, w.Write(in.Batches[0]))
	w.Abort()

	_, err = filetest.Read(t, "-", filetest.Pipe(stream.Bytes()))
	filetest.WantInputError(t, err, "cut off")

	lenient, err := ipc.NewReader(&stream)
	testkit.Must(t, err)
	defer lenient.Release()
	if !lenient.Next() || lenient.Next() || lenient.Err() == nil {
		t.Errorf("want one batch and then an error, got %v", lenient.Err())
	}
}

func TestPublicFiles(t *testing.T) {
	dir := os.Getenv("WASMUDF_DATA")
	if dir == "" {
		t.Skip("set WASMUDF_DATA to a folder with arrow, parquet and real subfolders of public files")
	}
	for _, folder := range []string{"arrow", "parquet", "real"} {
		entries, err := os.ReadDir(filepath.Join(dir, folder))
		testkit.Must(t, err)
		for _, entry := range entries {
			t.Run(entry.Name(), func(t *testing.T) {
				in, err := filetest.Read(t, filepath.Join(dir, folder, entry.Name()), files.ReadOptions{})
				testkit.Must(t, err)
				want := in.JSON(t)
				if folder != "real" {
					in = in.Sliced(3)
				}
				for _, format := range []files.Format{files.ArrowStream, files.ArrowFile} {
					got := filetest.MustRead(t, in.Encode(t, format))
					filetest.WantText(t, got.Types(), in.Types())
					filetest.WantText(t, got.JSON(t), want)
				}
				var file bytes.Buffer
				if err := in.Write(&file, files.Parquet); err != nil {
					filetest.WantInputError(t, err, "cannot hold column")
				} else {
					filetest.WantText(t, filetest.MustRead(t, file.Bytes()).JSON(t), want)
				}
			})
		}
	}
}
