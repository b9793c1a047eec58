package main

import (
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wasmudf/wasmudf/internal/job"
)

// loadCompletions says, for each shell, how to turn completion on.
var loadCompletions = map[string]string{
	"bash":       "source <(wasmudf completion bash)",
	"zsh":        "source <(wasmudf completion zsh)",
	"fish":       "wasmudf completion fish | source",
	"powershell": "wasmudf completion powershell | Out-String | Invoke-Expression",
}

// addCompletion comes after the other commands, and after the root's output is set.
func addCompletion(root *cobra.Command) {
	completeFlags(root)
	root.InitDefaultCompletionCmd()
	cmd, _, _ := root.Find([]string{"completion"})
	holdCommands(cmd).Example = "  " + loadCompletions["bash"]
	cmd.Short = "Print the script that completes commands in a shell"
	for _, shell := range cmd.Commands() {
		shell.Example = "  " + loadCompletions[shell.Name()]
	}
}

// completeFlags offers a flag's words if it has some, and files only if its help says FILE, INPUT or DIR.
func completeFlags(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		complete := cobra.NoFileCompletions
		if choice, ok := f.Value.(interface{ words() []string }); ok {
			complete = cobra.FixedCompletions(choice.words(), cobra.ShellCompDirectiveNoFileComp)
		} else if value, _ := pflag.UnquoteUsage(f); value == "FILE" || value == "INPUT" || value == "DIR" || value == "" {
			return
		}
		_ = cmd.RegisterFlagCompletionFunc(f.Name, complete) // a flag that has its own keeps it
	})
	for _, sub := range cmd.Commands() {
		completeFlags(sub)
	}
}

// completeCall offers the functions of a .wasm file. Source would take too long to build.
func (a *app) completeCall(cmd *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	if len(args) == 0 || filepath.Ext(args[0]) != ".wasm" {
		return nil, directive
	}
	mod, err := a.load(job.Sandbox{}, cmd.Context(), args[0], io.Discard)
	if err != nil {
		return nil, directive
	}
	defer mod.Close()
	for _, f := range mod.Manifest().Functions {
		// Some shells expand what they are offered, so a name must be a plain word.
		if strings.HasPrefix(f.Name, typed) && plainWord.MatchString(f.Name) {
			names = append(names, f.Name)
		}
	}
	return names, directive
}

var plainWord = regexp.MustCompile(`^[\pL\pN_]+$`)
