package python_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"testing/fstest"
	"time"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/runtime"
)

// guideGuest builds the pages' blocks of Python as one file.
func guideGuest(t *testing.T, pages ...string) guest {
	t.Helper()
	testkit.Need(t, "python")
	var source []byte
	for _, page := range pages {
		guide, err := os.ReadFile(testkit.Path("docs/" + page))
		testkit.Must(t, err)
		for _, block := range regexp.MustCompile("(?s)```python\n(.*?)```").FindAllSubmatch(guide, -1) {
			source = append(source, block[1]...)
		}
	}
	path := filepath.Join(t.TempDir(), "udfs.py")
	testkit.Must(t, os.WriteFile(path, source, 0o600))
	wasm, err := testkit.Build(t, path)
	testkit.Must(t, err)
	files := runtime.WithFiles(fstest.MapFS{"words.txt": {Data: []byte("a\njam\n")}})
	return guest{testkit.LoadBytes(t, testkit.Tenant(t, "wazero", runtime.Limits{}), wasm, files), t}
}

func TestGuide(t *testing.T) {
	g := guideGuest(t, "python-guests.md", "mergeable.md", "side-files.md", "pyspark.md")
	input := testkit.Batch(t, "shop,item,price,y",
		texts(t, "a", "a"), texts(t, "green tea", "jam"), column(t, int64s, "[3, 5]"), column(t, int64s, "[4, null]"))
	byShop := handlers.Plan{GroupBy: []string{"shop"}}
	timed := byShop
	timed.State.ProcessingTime = time.Unix(1, 0)
	wantRows(t, "initials", g.answers("initials(item)", handlers.Plan{}, input), "GT", "J")
	wantRows(t, "dearest", g.answers("dearest(1)", byShop, input), "5")
	wantRows(t, "distance", g.answers("distance(price, y)", handlers.Plan{}, input), "5", "null")
	wantRows(t, "measure", g.answers("measure('item')", handlers.Plan{}, input), "9", "3")
	wantRows(t, "mean", g.answers("mean(price)", byShop, input), "4")
	wantRows(t, "spending", g.answers("spending()", timed, input), "8")
	wantRows(t, "is_stop_word", g.answers("is_stop_word(item)", handlers.Plan{}, input), "false", "true")
	wantRows(t, "slug", g.answers("slug(item)", handlers.Plan{}, input), "green-tea", "jam")
	wantRows(t, "visits", g.answers("visits()", byShop, input), "2")
}

// This page is built alone, since its example keeps a module out of the snapshot.
func TestGuideToProjects(t *testing.T) {
	g := guideGuest(t, "python-projects.md")
	input := testkit.Batch(t, "day", texts(t, "1969-12-31", "9999-01-01"))
	wantRows(t, "is_past", g.answers("is_past(day)", handlers.Plan{}, input), "true", "false")
}
