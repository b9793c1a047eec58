package main

import (
	"fmt"
	goruntime "runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/wasmudf/wasmudf/internal/format/files"
	"github.com/wasmudf/wasmudf/internal/job"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// version is set by the linker, for the archives of a release.
var version string

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, the ABI and the engines that are built in",
		Example: "  wasmudf version",
		Args:    operands(0, 0, "no arguments"),
		RunE: func(*cobra.Command, []string) error {
			return files.WriteFile("-", a.stdout, []byte("wasmudf version "+describeVersion()+"\n"))
		},
	}
}

func describeVersion() string {
	number, engines := version, "wazero"
	if info, ok := debug.ReadBuildInfo(); ok && number == "" {
		number = info.Main.Version
	}
	if job.HasWasmtime {
		engines = "wasmtime and wazero"
	}
	return fmt.Sprintf("%s, ABI %d, with %s, built by %s for %s/%s",
		number, wire.Version, engines, goruntime.Version(), goruntime.GOOS, goruntime.GOARCH)
}
