package main

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wasmudf/wasmudf/internal/format/files"
	"github.com/wasmudf/wasmudf/internal/format/parquet"
	"github.com/wasmudf/wasmudf/internal/job"
)

// runFlags is the command line of run.
type runFlags struct {
	module  string
	sandbox job.Sandbox
	spec    job.Spec
	output  job.Output

	profile    string
	noProgress bool
}

func (a *app) runCommand() *cobra.Command {
	f := &runFlags{}
	cmd := &cobra.Command{
		Use:   "run MODULE INPUT... -f CALL...",
		Short: "Run a module's functions over files",
		Long: `Run a module's functions over files.

MODULE is a .wasm file, a guest's folder or a .py file. INPUT is an Arrow,
Parquet, CSV, TSV or JSON Lines file, a folder of such files, a pattern like
'logs/**/*.csv', or - for standard input. Several are read as one table. Calls
can nest, and look like:

  name(column, "other column", 42, 'text', parameter => column) as alias`,
		Example: `  wasmudf run ./pricing trades.csv -f 'net(price, 0.19) as net' -o out.parquet
  wasmudf run pricing.wasm trades/ -f 'vwap(price, size)' --group-by day`,
		Args: operands(2, math.MaxInt, "a module and an input"),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.module, f.spec.Input.Paths = args[0], args[1:]
			return a.run(cmd.Context(), f)
		},
	}
	f.addFlags(cmd)
	_ = cmd.RegisterFlagCompletionFunc("function", a.completeCall) // the flag exists
	return cmd
}

func (f *runFlags) addFlags(cmd *cobra.Command) {
	flags, s, out := cmd.Flags(), &f.spec, &f.output
	s.OnError = job.ErrorModes[0]
	flags.SortFlags = false
	flags.StringArrayVarP(&s.Calls, "function", "f", nil, "a `CALL` to evaluate; repeat it for several in one pass")
	flags.Var(oneOf(&s.OnError, job.ErrorModes...), "on-error", "a row's error fails the run, or gives null and a column NAME_error")
	flags.StringSliceVar(&s.Keep, "keep", nil, "the input `COLUMNS` to carry along (default: all; --keep= is none)")
	heading(cmd, "Calls")

	flags.StringVarP(&out.Path, "output", "o", "-", "write the result to `FILE`")
	flags.Var(oneOf(&out.Format, files.OutputFormats...), "format",
		"the output's `FORMAT`: arrows, arrow, parquet, csv, tsv, jsonl or table (default: by extension; a table on a terminal; else csv)")
	flags.StringSliceVar(&out.PartitionBy, "partition-by", nil, "make the output a new folder, with a key=value folder for each value of the `COLUMNS`")
	flags.Var(oneOf(&out.Style.Compression, parquet.Codecs...), "compression", "Parquet's `CODEC`: snappy, zstd, gzip, brotli, lz4 or none (default snappy)")
	flags.BoolVar(&out.Style.EscapeFormulas, "escape-formulas", false, "in CSV and TSV, put an apostrophe before text that a spreadsheet would evaluate")
	flags.StringVar(&out.Figures, "stats", "", "write counts and timings to `FILE`, as JSON")
	flags.StringVar(&f.profile, "profile", "", "write a pprof profile of the guest's functions to `FILE`; it runs on wazero")
	flags.BoolVar(&f.noProgress, "no-progress", false, "show no progress bar on the terminal")
	heading(cmd, "Output")

	flags.StringSliceVar(&s.GroupBy, "group-by", nil, "the key `COLUMNS`, separated by commas")
	flags.BoolVar(&s.Sorted, "sorted", false, "the input is already sorted by the keys, so it can stream")
	flags.StringSliceVar(&s.OrderBy, "order-by", nil, "the `COLUMNS` that order the rows within a group; name:desc reverses one")
	flags.Var(typed{&s.Frame, "FROM:TO"}, "frame", "run aggregates over a window of rows, such as -2:0 or unbounded:0")
	flags.Var(typed{&s.Range, "FROM:TO"}, "range", "run aggregates over a window of the --order-by column's values, such as -7d:0 or -10:10")
	flags.Func("right", "the second `INPUT` of a cogroup; repeat it for several", addPath(&s.Right))
	flags.StringSliceVar(&s.RightGroupBy, "right-group-by", nil, "its key `COLUMNS`, where their names differ")
	heading(cmd, "Groups")

	flags.Var(typed{&s.Dir, "DIR"}, "state", "keep a stateful function's state in the folder `DIR`, from run to run")
	flags.StringVar(&s.Name, "state-name", "", "the `NAME` of the state within that folder (default: the function's)")
	flags.Var(typed{&s.BatchID, "N"}, "batch-id", "the run's number `N`; repeating the last one that was committed changes nothing")
	flags.Var(typed{&s.ProcessingTime, "TIME"}, "processing-time", "the `TIME` for timers and TTL: now, or like 2024-03-01T12:00:00Z")
	flags.Var(typed{&s.EventTime, "COLUMN"}, "event-time", "the `COLUMN` whose times drive the watermark and timers")
	flags.Var(typed{&s.WatermarkDelay, "DURATION"}, "watermark-delay", "the `DURATION` by which the watermark trails the latest event time")
	flags.Var(typed{&s.LateRows, "FILE"}, "late-rows", "write the rows that the watermark drops to `FILE`")
	flags.BoolVar(&s.Drain, "drain", false, "after the input, fire every timer that is set")
	flags.Func("initial-state", "an `INPUT` of rows for a stateful function to start from; repeat it for several", addPath(&s.Initial))
	flags.Var(typed{&s.RenameVariable, "OLD=NEW"}, "rename-variable", "a state variable that has been renamed, as `OLD=NEW`; repeat it for several")
	flags.StringSliceVar(&s.NewVariable, "new-variable", nil, "the `NAMES` of state variables that start empty, though a like one is gone")
	heading(cmd, "State")

	addReadFlags(flags, &s.Input)
	addOptionFlag(flags, "right", &s.Right)
	addOptionFlag(flags, "initial-state", &s.Initial)
	flags.StringSliceVar(&s.AsText, "text", nil, "the `COLUMNS` of any text file to read as text, whatever they look like")
	heading(cmd, "Input")

	flags.Var(typed{&s.BatchRows, "N"}, "batch-rows", "the most rows that a function gets at a time (default 8192)")
	flags.Var(typed{&s.Workers, "N"}, "workers", "the most instances that run a call at the same time (default: the cores)")
	flags.Var(typed{&s.GroupMemory, "SIZE"}, "group-memory", "the memory for grouping, beyond which rows spill to temporary files (default 1GiB)")
	addSandboxFlags(flags, &f.sandbox)
	heading(cmd, "Resources")
}

// addPath takes an empty value for none, as when a script's variable is not set.
func addPath(in *job.Input) func(string) error {
	return func(path string) error {
		if path != "" {
			in.Paths = append(in.Paths, path)
		}
		return nil
	}
}

// settle checks the flags against each other, and chooses the output's format.
func (f *runFlags) settle(terminal bool) error {
	out, inputs, folder := &f.output, f.inputPaths(), len(f.output.PartitionBy) > 0
	toTerminal := terminal && out.Path == "-"
	var err error
	if folder && files.FormatOf(filepath.Clean(out.Path)) == "" {
		out.Format = cmp.Or(out.Format, files.Parquet)
	}
	if out.Format, err = files.OutputFormat(filepath.Clean(out.Path), out.Format); err != nil {
		return usageError("%v", err)
	}
	switch {
	case len(f.spec.Calls) == 0:
		return usageError("give a function to run, as in -f 'name(column)'; wasmudf inspect lists them")
	case slices.Contains(inputs[slices.Index(inputs, "-")+1:], "-"):
		return usageError("only one input can be standard input")
	case out.Path == "":
		return usageError("-o needs a file's name")
	case folder && (out.Path == "-" || out.Format == files.Table):
		return usageError("--partition-by needs -o with the name of a folder, and a format other than table")
	case f.sharedFile() != "":
		return usageError("%s needs a file of its own", f.sharedFile())
	case files.Compressed(out.Figures):
		return usageError("--stats writes plain JSON, but %s names a compression", out.Figures)
	case f.profile != "" && f.sandbox.Engine == "wasmtime":
		return usageError("--profile works only on wazero")
	case out.Format.Binary() && toTerminal:
		return usageError("%s is a binary format; send it to a file with -o, or to a pipe", out.Format)
	case out.Format != "":
	case toTerminal:
		out.Format = files.Table
	default:
		out.Format = files.CSV
	}
	if out.Style.EscapeFormulas && out.Format != files.CSV && out.Format != files.TSV {
		return usageError("--escape-formulas is for csv and tsv, but the output's format is %s", out.Format)
	}
	if out.Style.Compression != "" && out.Format != files.Parquet {
		return usageError("--compression is for parquet, but the output's format is %s; a name that ends in .gz or .zst compresses any format", out.Format)
	}
	return f.spec.Check()
}

// sharedFile names a flag whose file would overwrite the output, an input or another such file.
// Only --stats may go to standard output.
func (f *runFlags) sharedFile() string {
	taken := slices.DeleteFunc(append(f.inputPaths(), f.module), func(path string) bool { return path == "-" })
	taken = append(taken, f.output.Path)
	for _, file := range []struct{ flag, path string }{
		{"--stats", f.output.Figures}, {"--profile", f.profile}, {"--late-rows", string(f.spec.LateRows)},
	} {
		same := func(other string) bool { return filepath.Clean(other) == filepath.Clean(file.path) }
		if file.path != "" && len(f.output.PartitionBy) > 0 && filepath.Dir(file.path) == filepath.Clean(f.output.Path) {
			return file.flag + ", outside the output's folder,"
		}
		if file.path != "" && slices.ContainsFunc(taken, same) {
			return file.flag
		}
		taken = append(taken, file.path, "-")
	}
	return ""
}

func (f *runFlags) inputPaths() []string {
	return slices.Concat(f.spec.Input.Paths, f.spec.Right.Paths, f.spec.Initial.Paths)
}
