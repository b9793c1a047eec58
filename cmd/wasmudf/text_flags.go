package main

import "github.com/spf13/cobra"

// textFlags are the flags of run that say how text files are read.
type textFlags struct{}

func (f *textFlags) addFlags(*cobra.Command) {}
