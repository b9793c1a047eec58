package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/format/files"
	"github.com/wasmudf/wasmudf/internal/format/render"
	"github.com/wasmudf/wasmudf/internal/job"
)

func (a *app) inspectCommand() *cobra.Command {
	var (
		box    job.Sandbox
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:     "inspect MODULE",
		Short:   "List a module's functions, with their eval types and signatures",
		Example: "  wasmudf inspect pricing.wasm",
		Args:    operands(1, 1, "a .wasm file, a guest's folder or a .py file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			mod, err := a.load(box, cmd.Context(), args[0], a.stderr)
			if err != nil {
				return err
			}
			defer mod.Close()
			if !asJSON {
				return files.WriteFile("-", a.stdout, describe(mod.Manifest()))
			}
			text, err := json.MarshalIndent(mod.Manifest(), "", "  ")
			if err != nil {
				return err
			}
			return files.WriteFile("-", a.stdout, render.PrintableJSON(append(text, '\n')))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the module's manifest as JSON")
	addSandboxFlags(cmd.Flags(), &box)
	return cmd
}

func describe(manifest abi.Manifest) (text []byte) {
	for i, f := range manifest.Functions {
		if i > 0 {
			text = append(text, '\n')
		}
		line := fmt.Sprintf("%s  [%s]", types.Signature(f), f.EvalType)
		if f.IsVolatile() {
			line += "  volatile"
		}
		text = fmt.Appendln(text, render.Printable(line))
		if f.Doc != "" {
			text = fmt.Appendln(text, render.PrintableLines(f.Doc, "    "))
		}
	}
	return text
}
