// Command interpreter builds the Python interpreter into the cache, and prints its folder.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/wasmudf/wasmudf/guests"
	"github.com/wasmudf/wasmudf/internal/project/interpreter"
)

func main() {
	where := flag.Bool("where", false, "build nothing, and print the interpreter's folder and its name beside a command, if it is built")
	if flag.Parse(); *where {
		if dir, err := interpreter.Find(); err == nil {
			fmt.Printf("%s\n%s\n", dir, filepath.ToSlash(interpreter.Bundled()))
		}
	} else if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "cannot build the interpreter:", err)
		os.Exit(1)
	}
}

func run() error {
	target, err := interpreter.Cached()
	if err != nil {
		return err
	}
	// The embedded files are the ones that gave the folder its name, whatever is edited during the build.
	dir, err := os.MkdirTemp("", "wasmudf-interpreter-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.CopyFS(dir, guests.Interpreter); err != nil {
		return err
	}
	build := exec.Command("bash", filepath.Join(dir, "python", "interpreter", "build.sh"), target)
	build.Stdout, build.Stderr = os.Stderr, os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	fmt.Println(target)
	return nil
}
