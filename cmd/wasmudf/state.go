package main

import (
	"bufio"
	"cmp"

	"github.com/spf13/cobra"

	"github.com/wasmudf/wasmudf/internal/files"
	"github.com/wasmudf/wasmudf/internal/keyed"
	"github.com/wasmudf/wasmudf/internal/kv/disk"
)

func (a *app) stateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "state",
		Short: "Look into a state folder",
		Args:  noSuchCommand,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "dump DIR",
		Short:   "Print a state folder's keys, variables and timers as JSON Lines",
		Example: `  wasmudf state dump visits.state | grep '"user":"ada"'`,
		Args:    operands(1, 1, "a state folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, err := disk.Open(args[0], disk.Options{ReadOnly: true})
			if err != nil {
				return err
			}
			defer func() { _ = store.Close() }() // it has written nothing
			out, err := files.Create("-", a.stdout)
			if err != nil {
				return err
			}
			buffered := bufio.NewWriter(out)
			return cmp.Or(keyed.Dump(cmd.Context(), store, buffered, files.AppendJSON), buffered.Flush())
		},
	})
	return cmd
}
