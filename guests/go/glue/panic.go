//go:build wasip1

package glue

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// These hold no code of the user's, even if they lie in the user's module.
const (
	sdkFolder     = "github.com/wasmudf/wasmudf/guests/go/"
	glueFolder    = sdkFolder + "glue/"
	generatedFile = "wasmudf_glue.go"
)

// reportPanic, when deferred, hands a panic to the host. The finished rows go first, unless the
// panic may have left a row half written. Writers call no user code but MarshalBinary, between
// values, so their buffers are sound if that is where it started.
func (c *Call) reportPanic() {
	value := recover()
	if value == nil {
		return
	}
	frames, inGlue := userFrames()
	message := "panic: " + describe(value) + trace(frames)
	if !inGlue {
		c.flushFinished()
	}
	hostFail(failPanic, c.Place, message)
}

// describe prints a panic's value without fmt.Sprint, whose reflection would make every guest larger.
func describe(value any) string {
	switch v := value.(type) {
	case runtime.Error:
		return strings.TrimPrefix(v.Error(), "runtime error: ")
	case error:
		return v.Error()
	case interface{ String() string }:
		return v.String()
	case string:
		return v
	case bool:
		return strconv.FormatBool(v)
	case int:
		return strconv.Itoa(v)
	case int32:
		return strconv.Itoa(int(v))
	case int64:
		return strconv.FormatInt(v, 10)
	case uint64:
		return strconv.FormatUint(v, 10)
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	return "a value that has no Error or String method"
}

// frame is a function of the user's module, at its innermost line.
type frame struct {
	function, place string
	recursive       bool
}

// userFrames gives those on the panicking stack, innermost first and each once, and tells whether
// glue was running above them. Guests are built with -trimpath, so a file's name starts with its
// package's import path.
func userFrames() (found []frame, inGlue bool) {
	frames := runtime.CallersFrames(callers())
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		file := strings.TrimPrefix(f.File, module.Package+"/")
		switch {
		case file == generatedFile || strings.HasPrefix(f.File, glueFolder):
			inGlue = inGlue || found == nil
		case strings.HasPrefix(f.File, module.Path+"/") && !strings.HasPrefix(f.File, sdkFolder):
			// The file already tells the package.
			_, function, _ := strings.Cut(f.Function[strings.LastIndexByte(f.Function, '/')+1:], ".")
			if i := slices.IndexFunc(found, func(seen frame) bool { return seen.function == function }); i >= 0 {
				found[i].recursive = true
			} else {
				found = append(found, frame{function: function, place: file + ":" + strconv.Itoa(f.Line)})
			}
		}
	}
	return found, inGlue || found == nil
}

// callers gives the stack below reportPanic, and looks far enough to get past most recursions.
func callers() []uintptr {
	const ownFrames = 4 // runtime.Callers, this function, userFrames and reportPanic
	const most = 1 << 16
	for size := 256; ; size *= 16 {
		stack := make([]uintptr, size)
		if n := runtime.Callers(ownFrames, stack); n < size || size == most {
			return stack[:n]
		}
	}
}

// trace words frames as the host does those of other languages. A long one keeps both its ends.
func trace(frames []frame) (text string) {
	const kept = 4
	skipped := len(frames) - 2*kept
	for i, f := range frames {
		if f.recursive {
			f.function += " (recursive)"
		}
		switch {
		case i == 0:
			text = " (at " + f.place + "), in " + f.function
		case skipped < 2 || i < kept || i >= kept+skipped:
			text += ", called from " + f.function + " at " + f.place
		case i == kept:
			text += ", called from " + strconv.Itoa(skipped) + " more"
		}
	}
	return text
}
