package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/wasmudf/wasmudf/internal/job"
)

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value   *T
	allowed []T
}

func oneOf[T ~string](value *T, allowed ...T) choice[T] { return choice[T]{value, allowed} }

func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Type() string { return strings.Join(c.words(), "|") }

func (c choice[T]) Set(text string) error {
	if !slices.Contains(c.allowed, T(text)) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.words(), ", "))
	}
	*c.value = T(text)
	return nil
}

func (c choice[T]) words() []string {
	words := make([]string, len(c.allowed))
	for i, word := range c.allowed {
		words[i] = string(word)
	}
	return words
}

// typed is a flag whose value is one of a job's types. The help calls that value by the name, and
// states no default.
type typed struct {
	value interface{ Set(string) error }
	name  string
}

func (t typed) Set(text string) error { return t.value.Set(text) }
func (t typed) String() string        { return "" }
func (t typed) Type() string          { return t.name }

const engineHelp = "the `ENGINE`: wazero, wasmtime, or auto for wasmtime where it is built in"

func addSandboxFlags(flags *pflag.FlagSet, s *job.Sandbox) {
	addLimitFlags(flags, s, "each instance", "each batch")
	flags.Var(typed{&s.Files, "NAME=PATH"}, "file", "let the guest read the file or folder PATH as NAME, given as `NAME=PATH`; repeat it for several")
}

func addLimitFlags(flags *pflag.FlagSet, s *job.Sandbox, memoryOf, timeFor string) {
	s.Engine = job.Engines[0]
	flags.Var(oneOf(&s.Engine, job.Engines...), "engine", engineHelp)
	flags.Var(typed{&s.Memory, "SIZE"}, "memory", "memory limit of "+memoryOf+" (default 256MiB)")
	flags.Var(typed{&s.Timeout, "DURATION"}, "timeout", "time limit for "+timeFor+" (default 30s)")
}
