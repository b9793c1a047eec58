// Scrub is an example guest: it hides email addresses, card numbers and IPv4 addresses in text.
package main

import (
	"iter"
	"net/netip"
	"regexp"
	"strings"
)

// candidates has a group for each kind. It is compiled once, when an instance starts.
var candidates = regexp.MustCompile(`(?P<email>[\pL\d._%+-]+@[\pL\d-]+(?:\.[\pL\d-]+)+)` +
	`|(?P<ip>\b\d{1,3}(?:\.\d{1,3}){3}\b)` +
	`|(?P<card>\b(?:\d{13,19}|\d{4}(?:[ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{5})\b)`)

// Finding is something to hide, between two byte offsets.
type Finding struct {
	Kind       string
	Start, End int
}

// Findings gives a row for each thing that Scrub would hide.
//
//wasmudf:export
func Findings(text string) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for _, match := range candidates.FindAllStringSubmatchIndex(text, -1) {
			group := 1
			for match[2*group] < 0 {
				group++
			}
			f := Finding{candidates.SubexpNames()[group], match[0], match[1]}
			if genuine(f.Kind, text[f.Start:f.End]) && !yield(f) {
				return
			}
		}
	}
}

// Scrub replaces each email address, card number and IPv4 address with its kind in brackets.
//
//wasmudf:export
func Scrub(text string) string {
	var out strings.Builder
	done := 0
	for f := range Findings(text) {
		out.WriteString(text[done:f.Start] + "[" + f.Kind + "]")
		done = f.End
	}
	return out.String() + text[done:]
}

// genuine spares what only looks the part, such as order and version numbers.
func genuine(kind, text string) bool {
	switch kind {
	case "ip":
		_, err := netip.ParseAddr(text)
		return err == nil
	case "card":
		return luhn(text)
	}
	return true
}

// luhn verifies a card number's check digit.
func luhn(number string) bool {
	sum, double := 0, false
	for i := len(number) - 1; i >= 0; i-- {
		if number[i] == ' ' || number[i] == '-' {
			continue
		}
		digit := int(number[i] - '0')
		if double {
			digit = digit*2%10 + digit/5
		}
		sum, double = sum+digit, !double
	}
	return sum%10 == 0
}

// A guest may be any package. This one is main only so that other modules cannot import it.
func main() {}
