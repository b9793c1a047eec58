// Package enrich names the client behind each event, with uap-go and rules from a side file. It is a
// module of its own, so wasmudf does not depend on that library.
package enrich

import (
	"os"
	"sync"

	"github.com/ua-parser/uap-go/uaparser"
	"gopkg.in/yaml.v3"
)

// Each instance reads the rules once, at its first row. A missing file is then an ordinary error.
var loadParser = sync.OnceValues(func() (*uaparser.Parser, error) {
	text, err := os.ReadFile("agents.yaml")
	if err != nil {
		return nil, err
	}
	var rules uaparser.RegexDefinitions
	if err := yaml.Unmarshal(text, &rules); err != nil {
		return nil, err
	}
	return uaparser.New(uaparser.WithRegexDefinitions(rules))
})

// Software is what sent a request. A name is "Other" where no rule matches.
type Software struct {
	App     string
	Version *string
	System  string
}

// Client reads a User-Agent header.
//
//wasmudf:export
func Client(agent string) (Software, error) {
	parser, err := loadParser()
	if err != nil {
		return Software{}, err
	}
	app := parser.ParseUserAgent(agent)
	software := Software{App: app.Family, System: parser.ParseOs(agent).Family}
	if version := app.ToVersionString(); version != "" {
		software.Version = &version
	}
	return software, nil
}
