package calls

import (
	"slices"

	"github.com/wasmudf/wasmudf/abi"
)

// Use is a column that a call reads, and what its function declares for it.
type Use struct {
	Column   string
	Declared abi.Field
}

// use is an argument that is a column.
type use struct {
	column, param string
	position      int
}

// Uses lists the column arguments of a call and of those nested in it.
func Uses(text string, lookup Lookup) ([]Use, error) {
	p := &parser{text: text, lookup: lookup}
	if _, err := p.call(1); err != nil {
		return nil, err
	}
	var uses []Use
	for _, call := range p.calls {
		params := call.fn.Spec().Args
		repeated := slices.IndexFunc(params, func(f abi.Field) bool { return f.Repeated })
		for _, u := range call.columns {
			if u.param != "" {
				u.position = slices.IndexFunc(params, func(f abi.Field) bool { return f.Name == u.param })
			} else if repeated >= 0 {
				u.position = min(u.position, repeated)
			}
			// Binding refuses an argument that has no parameter.
			if 0 <= u.position && u.position < len(params) {
				uses = append(uses, Use{u.column, params[u.position]})
			}
		}
	}
	return uses, nil
}
