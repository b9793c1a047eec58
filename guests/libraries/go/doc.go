// Package libraries calls widely used Go modules, as they are published, to show that they build, load
// and give the right answers in a guest. Each case in tests says where its answers come from.
package libraries

// The build needs the SDK, and go mod tidy keeps only what is imported.
import _ "github.com/wasmudf/wasmudf/guests/go/udf"
