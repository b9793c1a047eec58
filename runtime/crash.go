package runtime

import (
	"bytes"
	"slices"
	"strings"
)

// crash picks out of a guest's standard error the few words that explain its death. It reads each
// line as it comes, so that no amount of earlier output can crowd them out.
type crash struct {
	// first is the first line of all.
	first string
	// headline is the first line of a Go panic or fatal error.
	headline string
	// function is the line before, if that named a function of the user's in a Go traceback.
	function string
	// frames are those functions, innermost first, with their files and lines.
	frames []string
	// done says that the goroutine that died has no more.
	done bool
}

// maxCrashFrames is as many as Go prints of a goroutine.
const maxCrashFrames = 100

func (c *crash) observe(line []byte) {
	switch {
	case bytes.HasPrefix(line, []byte("panic: ")), bytes.HasPrefix(line, []byte("fatal error: ")),
		bytes.HasPrefix(line, []byte("runtime: out of memory")):
		*c = crash{first: c.first, headline: clip(line, maxLine)}
	case c.headline == "":
		if c.first == "" {
			c.first = clip(line, maxLine)
		}
	case c.done:
	case bytes.HasPrefix(line, []byte("goroutine ")):
		c.done = len(c.frames) > 0
	case line[0] != '\t':
		c.function = ""
		if open := bytes.LastIndexByte(line, '('); open > 0 && line[len(line)-1] == ')' && isUserFunction(string(line[:open])) {
			c.function = clip(line[:open], maxLine)
		}
	case c.function != "":
		place, _, _ := bytes.Cut(line[1:], []byte(" +0x"))
		place, _, _ = bytes.Cut(place, []byte(" fp=0x"))
		c.frames = append(c.frames, c.function+" at "+clip(place, maxLine))
		c.function, c.done = "", len(c.frames) == maxCrashFrames
	}
}

// libraryRoots are the parts of Go's standard library that a guest is likely to die in.
var libraryRoots = []string{
	"bufio", "bytes", "compress", "container", "crypto", "encoding", "errors", "fmt", "hash", "internal", "io",
	"iter", "log", "maps", "math", "os", "panic", "reflect", "regexp", "runtime", "slices", "sort", "strconv",
	"strings", "sync", "syscall", "text", "time", "unicode",
}

func isUserFunction(name string) bool {
	root, _, nested := strings.Cut(name, "/")
	if !nested {
		root, _, _ = strings.Cut(name, ".")
	}
	return !slices.Contains(libraryRoots, root) && !strings.HasPrefix(name, "github.com/wasmudf/wasmudf/guests/go/")
}
