package wheels

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// markers describe the sandbox's Python.
var markers = map[string]string{
	"python_version": "3.13", "python_full_version": "3.13.5", "implementation_version": "3.13.5",
	"implementation_name": "cpython", "platform_python_implementation": "CPython",
	"os_name": "posix", "sys_platform": "wasi", "platform_system": "wasi", "platform_machine": "wasm32",
	"platform_release": "", "platform_version": "",
}

var (
	markerToken = regexp.MustCompile(`'[^']*'|"[^"]*"|[<>=!~]+|not\s+in\b|[\w.]+|\S`)
	release     = regexp.MustCompile(`^[0-9]+(\.[0-9]+)*`)
)

// marker reads an environment marker of PEP 508, token by token.
type marker struct {
	tokens []string
	extra  string
	bad    bool
}

func evaluate(text, extra string) (bool, error) {
	m := marker{tokens: markerToken.FindAllString(text, -1), extra: extra}
	if holds := m.either(); !m.bad && len(m.tokens) == 0 {
		return holds, nil
	}
	return false, errors.New("its marker is not valid")
}

func (m *marker) next() (token string) {
	if m.bad = m.bad || len(m.tokens) == 0; !m.bad {
		token, m.tokens = m.tokens[0], m.tokens[1:]
	}
	return token
}

func (m *marker) take(token string) bool {
	return len(m.tokens) > 0 && m.tokens[0] == token && m.next() != ""
}

func (m *marker) either() bool {
	holds := m.both()
	for m.take("or") {
		holds = m.both() || holds
	}
	return holds
}

func (m *marker) both() bool {
	holds := m.test()
	for m.take("and") {
		holds = m.test() && holds
	}
	return holds
}

func (m *marker) test() bool {
	if m.take("(") {
		holds := m.either()
		m.bad = !m.take(")") || m.bad
		return holds
	}
	first, operator, second := m.next(), m.next(), m.next()
	left, right := m.value(first), m.value(second)
	if first == "extra" || second == "extra" {
		left, right = normalize(left), normalize(right)
	}
	if operator == "in" || strings.Join(strings.Fields(operator), " ") == "not in" {
		return strings.Contains(right, left) == (operator == "in")
	}
	order := strings.Compare(left, right)
	a, b := numbers(left), numbers(right)
	if a != nil && b != nil && (strings.HasSuffix(first, "version") || strings.HasSuffix(second, "version")) {
		if order = compareVersions(a, b); strings.HasSuffix(right, ".*") {
			order = compareVersions(a[:min(len(a), len(b))], b)
		}
		if operator == "~=" {
			return order >= 0 && compareVersions(a[:min(len(a), len(b)-1)], b[:len(b)-1]) == 0
		}
	}
	holds, known := map[string]bool{
		"==": order == 0, "===": left == right, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
	}[operator]
	m.bad = m.bad || !known
	return holds
}

func (m *marker) value(token string) string {
	if len(token) >= 2 && strings.ContainsAny(token[:1], `'"`) {
		return token[1 : len(token)-1]
	}
	if token == "extra" {
		return m.extra
	}
	value, known := markers[strings.ReplaceAll(token, ".", "_")] // old packages write sys.platform
	m.bad = m.bad || !known
	return value
}

func numbers(version string) (parts []int) {
	for part := range strings.FieldsFuncSeq(release.FindString(version), func(c rune) bool { return c == '.' }) {
		n, _ := strconv.Atoi(part) // one that is too large gives the largest
		parts = append(parts, n)
	}
	return parts
}

func compareVersions(a, b []int) int {
	pad := func(v []int) []int { return slices.Concat(v, make([]int, max(len(a), len(b))-len(v))) }
	return slices.Compare(pad(a), pad(b))
}
