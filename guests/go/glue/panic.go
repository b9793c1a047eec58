//go:build wasip1

package glue

import (
	"runtime"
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
	line, inGlue := panicOrigin()
	message := "panic: " + describe(value) + line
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

// panicOrigin names the innermost line of the user's module on the panicking stack, and tells
// whether glue was running above it. Guests are built with -trimpath, so a file's name starts with
// its package's import path.
func panicOrigin() (line string, inGlue bool) {
	const ownFrames = 3 // runtime.Callers, this function and reportPanic
	callers := make([]uintptr, 256)
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		file := strings.TrimPrefix(frame.File, module.Package+"/")
		switch {
		case file == generatedFile || strings.HasPrefix(frame.File, glueFolder):
			inGlue = true
		case strings.HasPrefix(frame.File, module.Path+"/") && !strings.HasPrefix(frame.File, sdkFolder):
			return " (at " + file + ":" + strconv.Itoa(frame.Line) + ")", inGlue
		}
	}
	return "", true
}
