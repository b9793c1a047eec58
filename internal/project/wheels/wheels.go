// Package wheels fetches pure-Python packages with the user's pip or uv, and runs none of their code.
//
// It follows dependencies itself. The tools would judge markers by the host's Python, look for a wheel of
// NumPy, and build whatever a package names by a URL.
package wheels

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/wasmudf/wasmudf/internal/project/memo"
)

var fetched = memo.Store{Folder: "python-packages", Bytes: 1 << 30}

// unfetched are the packages that the sandbox provides, and then native ones that a Spark project lists for its
// driver. A build names those if the guest imports them.
var unfetched = strings.Fields("numpy pyspark tzdata wasmudf " +
	"pandas pyarrow polars duckdb scipy scikit-learn torch tensorflow xgboost lightgbm")

// maxRounds is far more than the depth of any real tree of dependencies.
const maxRounds = 30

// Site is a set of installed packages.
type Site struct {
	Files map[string][]byte
	// RequiresNumPy says that it is among the requirements, directly or not.
	RequiresNumPy bool
}

// distribution is one package, as it was fetched for some constraints.
type distribution struct {
	constraints string
	requires    []string
	files       map[string][]byte
}

// Fetch installs requirements and all that they need. The same list, from the same index, comes from the cache.
func Fetch(ctx context.Context, requirements []string, preferUV bool) (site Site, err error) {
	if len(requirements) == 0 {
		return site, nil
	}
	_, stamps := localLinks()
	inputs := append(slices.Sorted(slices.Values(requirements)), stamps...)
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		name, _, _ := strings.Cut(variable, "=")
		if (strings.HasPrefix(name, "PIP_") || strings.HasPrefix(name, "UV_")) && (strings.Contains(name, "INDEX") || strings.HasSuffix(name, "FIND_LINKS")) {
			inputs = append(inputs, variable)
		}
	}
	return memo.Value(fetched, append(inputs, unfetched...), func() (Site, error) { return resolve(ctx, requirements, preferUV) })
}

// resolve fetches a package again whenever it learns of another constraint on it. It never goes back to an
// older version of one package to suit another.
func resolve(ctx context.Context, requirements []string, preferUV bool) (Site, error) {
	have := map[string]distribution{}
	var tool []string
	for range maxRounds {
		wanted, err := closure(requirements, have)
		if err != nil {
			return Site{}, err
		}
		site := Site{Files: map[string][]byte{}, RequiresNumPy: wanted["numpy"] != nil}
		var missing, described []string
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			if d, ok := have[name]; ok && d.constraints == wanted[name].constraints() {
				maps.Copy(site.Files, d.files)
			} else if !slices.Contains(unfetched, name) {
				missing, described = append(missing, name+wanted[name].constraints()), append(described, wanted[name].describe(name))
			}
		}
		if missing == nil {
			return site, nil
		}
		if tool == nil {
			if tool, err = findTool(ctx, preferUV); err != nil {
				return Site{}, err
			}
		}
		installed, err := install(ctx, tool, missing)
		if err != nil {
			return Site{}, fmt.Errorf("cannot fetch pure-Python wheels of %s:\n%w\nnative code cannot run in the sandbox; if the guest needs only "+
				"some of the dependencies, list those in dependencies under [tool.wasmudf]", strings.Join(described, ", "), err)
		}
		for name, d := range installed {
			if wanted[name] != nil {
				d.constraints = wanted[name].constraints()
				have[name] = d
			}
		}
	}
	return Site{}, fmt.Errorf("the versions of the dependencies did not settle in %d rounds: pin them", maxRounds)
}

// demand is all that is asked of one package.
type demand struct{ specifiers, extras, by []string }

func (d *demand) constraints() string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(d.specifiers))), ",")
}

func (d *demand) describe(name string) string {
	if d.by == nil {
		return name + d.constraints()
	}
	return fmt.Sprintf("%s%s (for %s)", name, d.constraints(), strings.Join(d.by, " and "))
}

// closure follows the requirements through the packages that are at hand.
func closure(requirements []string, have map[string]distribution) (map[string]*demand, error) {
	wanted := map[string]*demand{}
	var add func(by, extra string, requirements []string) error
	add = func(by, extra string, requirements []string) error {
		for _, text := range requirements {
			r, applies, err := parseRequirement(text, extra)
			if err != nil && by != "" {
				err = fmt.Errorf("in %s, %w", by, err)
			}
			if err != nil {
				return err
			} else if !applies {
				continue
			}
			if wanted[r.name] == nil {
				wanted[r.name] = &demand{}
			}
			d := wanted[r.name]
			if d.specifiers = append(d.specifiers, r.specifiers...); by != "" && !slices.Contains(d.by, by) {
				d.by = append(d.by, by)
			}
			for _, extra := range append(r.extras, "") {
				if !slices.Contains(d.extras, extra) {
					d.extras = append(d.extras, extra)
					if err := add(r.name, extra, have[r.name].requires); err != nil {
						return err
					}
				}
			}
		}
		return nil
	}
	return wanted, add("", "", requirements)
}
