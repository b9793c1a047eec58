package wheels

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// localLinks reads the variables that name folders of wheels.
//
// The tools run in a scratch folder, where they would miss a relative path and take the index's package of the same
// name, so settings has each as a URL. The stamps change when a wheel in those folders does.
func localLinks() (settings, stamps []string) {
	for _, v := range []struct{ name, separator string }{{"PIP_FIND_LINKS", " "}, {"UV_FIND_LINKS", ","}} {
		links := strings.Split(os.Getenv(v.name), v.separator)
		for i, link := range links {
			place, err := filepath.Abs(strings.TrimPrefix(link, "file://"))
			if _, missing := os.Stat(place); link == "" || err != nil || missing != nil {
				continue
			}
			links[i] = (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(place), "/")}).String()
			stamps = append(stamps, wheelStamps(place)...)
		}
		if value := strings.Join(links, v.separator); value != "" {
			settings = append(settings, v.name+"="+value)
		}
	}
	return settings, stamps
}

func wheelStamps(folder string) (stamps []string) {
	entries, _ := os.ReadDir(folder) // the link may be a page
	for _, e := range entries {
		file := filepath.Join(folder, e.Name())
		if info, err := os.Stat(file); err == nil && filepath.Ext(file) == ".whl" {
			stamps = append(stamps, fmt.Sprintf("%s %d %d", file, info.Size(), info.ModTime().UnixNano()))
		}
	}
	return stamps
}
