package main

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasmudf/wasmudf/internal/format/files"
	"github.com/wasmudf/wasmudf/internal/job"
	"github.com/wasmudf/wasmudf/internal/project/build"
)

func (a *app) buildCommand() *cobra.Command {
	var (
		box    job.Sandbox
		output string
	)
	cmd := &cobra.Command{
		Use:     "build [DIR]",
		Short:   "Compile a guest's folder, or a .py file, to a module",
		Example: "  wasmudf build ./pricing -o pricing.wasm\n  wasmudf build udfs.py",
		Args:    operands(0, 1, "at most one folder or .py file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			if output == "" {
				absolute, err := filepath.Abs(dir)
				if err != nil {
					return err
				}
				if build.IsPythonFile(dir) {
					absolute = strings.TrimSuffix(absolute, ".py")
				}
				output = filepath.Base(absolute) + ".wasm"
			}
			if output == "-" && isTerminal(a.stdout) {
				return usageError("a module is binary; send it to a file or a pipe")
			}
			wasm, err := box.Build(cmd.Context(), dir, a.stderr)
			if err != nil {
				return err
			}
			return files.WriteFile(output, a.stdout, wasm)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the module to `FILE` (default: the guest's name with .wasm, in the current folder)")
	addLimitFlags(cmd.Flags(), &box, "a Python guest's imports", "a Python guest's imports")
	return cmd
}
