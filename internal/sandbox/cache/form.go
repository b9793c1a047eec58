package cache

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/wasmudf/wasmudf/internal/sandbox/engine"
)

// A form is an entry as one string of bytes: formMagic, a line of JSON with the engine's ID, a ZIP
// archive of the files, and a SHA-256 of all that.
const formMagic = "wasmudf compiled form\n"

// A module's attachments come before its form: attachedMagic, their SHA-256, their length, and they.
const attachedMagic = "wasmudf attachments\n"

var errDamaged = errors.New("the compiled form is damaged or cut short")

// Join gives a copy of a form with a module's attachments, which may be none.
func Join(form, attached []byte) []byte {
	if len(attached) == 0 {
		return bytes.Clone(form)
	}
	sum := sha256.Sum256(attached)
	return slices.Concat([]byte(attachedMagic), binary.AppendUvarint(sum[:], uint64(len(attached))), attached, form)
}

// Part undoes Join, and gives views.
func Part(joined []byte) (form, attached []byte, err error) {
	rest, found := bytes.CutPrefix(joined, []byte(attachedMagic))
	if !found {
		return joined, nil, nil
	}
	if len(rest) < sha256.Size {
		return nil, nil, errDamaged
	}
	sum := [sha256.Size]byte(rest)
	size, n := binary.Uvarint(rest[sha256.Size:])
	if rest = rest[sha256.Size+max(n, 0):]; n <= 0 || size > uint64(len(rest)) || sha256.Sum256(rest[:size]) != sum {
		return nil, nil, errDamaged
	}
	return rest[size:], rest[:size], nil
}

// Pack gives the form of the files in dir.
func Pack(id engine.ID, dir string) ([]byte, error) {
	out := bytes.NewBufferString(formMagic)
	err := json.NewEncoder(out).Encode(id)
	archive := zip.NewWriter(out)
	if err = errors.Join(err, archive.AddFS(os.DirFS(dir)), archive.Close()); err != nil {
		return nil, err
	}
	sum := sha256.Sum256(out.Bytes())
	return append(out.Bytes(), sum[:]...), nil
}

// Unpack gives the files of a form that is whole, and was made for id.
func Unpack(id engine.ID, form []byte) (fs.FS, error) {
	if !bytes.HasPrefix(form, []byte(formMagic)) {
		return nil, errors.New("this is not the compiled form of a module")
	}
	end := len(form) - sha256.Size
	if end < len(formMagic) || sha256.Sum256(form[:end]) != [sha256.Size]byte(form[end:]) {
		return nil, errDamaged
	}
	line, archive, _ := bytes.Cut(form[len(formMagic):end], []byte("\n"))
	var made engine.ID
	if json.Unmarshal(line, &made) != nil {
		return nil, errDamaged
	}
	for _, part := range [][3]string{{"engine", made.Name, id.Name}, {"version", made.Version, id.Version}, {"processor", made.CPU, id.CPU}} {
		if part[1] != part[2] {
			return nil, fmt.Errorf("the compiled form is for another %s: %s, where this host has %s", part[0], part[1], part[2])
		}
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, errDamaged
	}
	return files, nil
}
