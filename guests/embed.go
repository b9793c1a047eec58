// Package guests carries the SDKs' source inside the wasmudf command, which copies it into projects.
package guests

import "embed"

// Source holds the SDKs and their templates. Its layout may change with any release.
//
//go:embed go c/wasmudf.h c/template
//go:embed rust/template rust/wasmudf/Cargo.toml rust/wasmudf/src
//go:embed rust/wasmudf-macros/Cargo.toml rust/wasmudf-macros/src
//go:embed python/wasmudf/guest/*.py python/wasmudf/guest/*.pyi python/wasmudf/guest/py.typed
//go:embed python/pyspark/*.py python/pyspark/*/*.py python/pyspark/*/*/*.py
var Source embed.FS
