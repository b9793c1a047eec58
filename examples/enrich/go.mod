module github.com/wasmudf/wasmudf/examples/enrich

go 1.26.8

require (
	github.com/ua-parser/uap-go v0.0.0-20260529044130-17c35e68e58c
	github.com/wasmudf/wasmudf v0.0.0
	gopkg.in/yaml.v3 v3.0.1
)

require github.com/hashicorp/golang-lru v1.0.2 // indirect

replace github.com/wasmudf/wasmudf => ../..
