package libraries

import (
	"encoding/base64"
	"io"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

// Unzstd decompresses a text that is given in base64.
//
//wasmudf:export
func Unzstd(packed string) (string, error) {
	reader, err := zstd.NewReader(fromBase64(packed))
	if err != nil {
		return "", err
	}
	defer reader.Close()
	text, err := io.ReadAll(reader)
	return string(text), err
}

// Unbrotli decompresses a text that is given in base64.
//
//wasmudf:export
func Unbrotli(packed string) (string, error) {
	text, err := io.ReadAll(brotli.NewReader(fromBase64(packed)))
	return string(text), err
}

func fromBase64(text string) io.Reader {
	return base64.NewDecoder(base64.StdEncoding, strings.NewReader(text))
}
