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
	generatedFile = "wasmudf_glue.go"
)

// reportPanic, when deferred, hands a panic to the host.
func (c *Call) reportPanic() {
	if value := recover(); value != nil {
		hostFail(failPanic, c.Place, "panic: "+describe(value)+userLine())
	}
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

// userLine names the innermost line of the user's module on the panicking stack. Guests are built
// with -trimpath, so a file's name starts with its package's import path.
func userLine() string {
	callers := make([]uintptr, 256)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		file := strings.TrimPrefix(frame.File, module.Package+"/")
		if strings.HasPrefix(frame.File, module.Path+"/") && !strings.HasPrefix(frame.File, sdkFolder) && file != generatedFile {
			return " (at " + file + ":" + strconv.Itoa(frame.Line) + ")"
		}
	}
	return ""
}
