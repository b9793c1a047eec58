package libraries

import (
	"net/url"
	"sync"

	"github.com/ua-parser/uap-go/uaparser"
	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// Site is the registered domain of a URL, in ASCII.
//
//wasmudf:export
func Site(address string) (string, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return "", err
	}
	host, err := idna.Lookup.ToASCII(parsed.Hostname())
	if err != nil {
		return "", err
	}
	return publicsuffix.EffectiveTLDPlusOne(host)
}

// The parser compiles a thousand patterns, which the other functions should not wait for.
var agents = sync.OnceValues(func() (*uaparser.Parser, error) { return uaparser.New() })

// Browser names the browser and the system of a user agent.
//
//wasmudf:export
func Browser(agent string) (string, error) {
	parser, err := agents()
	if err != nil {
		return "", err
	}
	client := parser.Parse(agent)
	return client.UserAgent.ToString() + " on " + client.Os.Family, nil
}
