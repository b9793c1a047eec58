package wheels

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// findTool gives the start of a command that installs wheels for the sandbox's Python.
func findTool(ctx context.Context, preferUV bool) ([]string, error) {
	_, noUV := exec.LookPath("uv")
	uv := []string{"uv", "pip", "install", "--python-platform=wasm32-pyodide2024", "--link-mode=copy", "--no-python-downloads"}
	if preferUV && noUV == nil {
		return uv, nil
	}
	empty, err := os.MkdirTemp("", "wasmudf-build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(empty) }()
	for _, python := range []string{"python3", "python"} {
		// With -E, and in an empty folder, Python imports nothing from the project.
		pip := []string{python, "-E", "-m", "pip"}
		if run(ctx, empty, append(pip, "--version")) == nil {
			return append(pip, "install", "--platform=any", "--implementation=py", "--abi=none",
				"--no-user", "--no-compile", "--no-input", "--disable-pip-version-check"), nil
		}
	}
	if noUV == nil {
		return uv, nil
	}
	return nil, errors.New("fetching dependencies needs python3 with pip, or uv, and neither is on PATH")
}

func run(ctx context.Context, dir string, args []string) error {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	// Nothing is installed into an environment, and only what we name.
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PIP_REQUIRE_VIRTUALENV=0", "PIP_ROOT_USER_ACTION=ignore", "PIP_REQUIREMENT=", "PIP_EDITABLE=")
	links, _ := localLinks()
	cmd.Env = append(cmd.Env, links...)
	said, err := cmd.CombinedOutput()
	if text := bytes.TrimSpace(said); err != nil && len(text) > 0 {
		return errors.New(string(text))
	}
	return err
}

// install fetches packages, but not what they need, and gives them by name.
func install(ctx context.Context, tool, requirements []string) (map[string]distribution, error) {
	scratch, err := os.MkdirTemp("", "wasmudf-build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	flags := []string{"--quiet", "--no-deps", "--only-binary=:all:", "--python-version=" + markers["python_full_version"], "--target=site", "--"}
	if err := run(ctx, scratch, slices.Concat(tool, flags, requirements)); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(filepath.Join(scratch, "site"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	folders, err := fs.Glob(root.FS(), "*.dist-info")
	installed := map[string]distribution{}
	for _, folder := range folders {
		name, _, _ := strings.Cut(folder, "-")
		if installed[normalize(name)], err = readDistribution(root.FS(), folder); err != nil {
			return nil, fmt.Errorf("%s: %w", folder, err)
		}
	}
	return installed, err
}

var (
	requiresLine = regexp.MustCompile(`(?mi)^Requires-Dist:(.*(?:\n[ \t].*)*)`)
	pureTag      = regexp.MustCompile(`(?m)^Tag: .*-none-any\s*$`)
	// leftOut are scripts and the installer's records, which have this machine's paths, and what runs or is native.
	leftOut = regexp.MustCompile(`^(bin|Scripts)/|^[^/]*\.pth$|\.(pyc|so|pyd|dylib|dll|exe)$|\.dist-info/(RECORD|INSTALLER|REQUESTED|direct_url\.json|uv_[^/]*)$`)
)

func readDistribution(site fs.FS, folder string) (d distribution, err error) {
	record, err := fs.ReadFile(site, path.Join(folder, "RECORD"))
	if err != nil {
		return d, err
	}
	rows, err := csv.NewReader(bytes.NewReader(record)).ReadAll()
	if err != nil {
		return d, err
	}
	d.files = map[string][]byte{}
	for _, row := range rows {
		if name := row[0]; fs.ValidPath(name) && !leftOut.MatchString(name) {
			if d.files[name], err = fs.ReadFile(site, name); err != nil {
				return d, err
			}
		}
	}
	if !pureTag.Match(d.files[path.Join(folder, "WHEEL")]) {
		return d, errors.New("its wheel is not pure Python")
	}
	headers, _, _ := strings.Cut(strings.ReplaceAll(string(d.files[path.Join(folder, "METADATA")]), "\r\n", "\n"), "\n\n")
	for _, match := range requiresLine.FindAllStringSubmatch(headers, -1) {
		d.requires = append(d.requires, strings.ReplaceAll(match[1], "\n", ""))
	}
	return d, nil
}
