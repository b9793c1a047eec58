module github.com/wasmudf/wasmudf/examples/distinct

go 1.26.8

require (
	github.com/axiomhq/hyperloglog v0.3.0
	github.com/wasmudf/wasmudf v0.0.0
)

require (
	github.com/dgryski/go-metro v0.0.0-20250106013310-edb8663e5e33 // indirect
	github.com/kamstrup/intmap v0.5.2 // indirect
)

replace github.com/wasmudf/wasmudf => ../..
