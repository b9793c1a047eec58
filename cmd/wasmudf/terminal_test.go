//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// onTerminal starts the command with its output and messages on a terminal that is 40 wide.
func onTerminal(t *testing.T, stdin io.Reader, args ...string) (*exec.Cmd, *os.File) {
	screen, terminal, err := pty.Open()
	check(t, err)
	t.Cleanup(func() { check(t, screen.Close()) })
	check(t, pty.Setsize(screen, &pty.Winsize{Rows: 24, Cols: 40}))
	cmd, _ := process(t, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = stdin, terminal, terminal, append(cmd.Env, "TERM=xterm")
	check(t, cmd.Start())
	check(t, terminal.Close())
	return cmd, screen
}

// left gives the text that stays on the screen, where a carriage return overwrites a line.
func left(written string) string {
	lines := strings.Split(strings.ReplaceAll(written, "\r\n", "\n"), "\n")
	for i, line := range lines {
		shown := ""
		for part := range strings.SplitSeq(line, "\r") {
			shown = part + shown[min(len(part), len(shown)):]
		}
		lines[i] = strings.TrimRight(shown, " ")
	}
	return strings.Join(lines, "\n")
}

func TestTheProgressBarLeavesOnlyTheTable(t *testing.T) {
	t.Parallel()
	r, w, err := os.Pipe()
	check(t, err)
	cmd, screen := onTerminal(t, r, "run", built(t, goGuest), "-", "-f", "gcd(a, b)")
	check(t, r.Close())
	// The run waits for its input until the bar has been seen.
	var written []byte
	for buffer := make([]byte, 256); !strings.Contains(string(written), "\rreading "); {
		n, err := screen.Read(buffer)
		check(t, err)
		written = append(written, buffer[:n]...)
	}
	_, err = io.WriteString(w, "a,b\n12,18\n")
	check(t, err)
	check(t, w.Close())
	rest, _ := io.ReadAll(screen) // a terminal's end reads as an error
	check(t, cmd.Wait())
	if got, want := left(string(written)+string(rest)), " a   b  gcd\n--  --  ---\n12  18    6\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRowsWiderThanTheTerminalBecomeBlocks(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 30)
	input := strings.NewReader("id,text,more\n1," + long + ",a\x1b[2J\n2,b,\n")
	cmd, screen := onTerminal(t, input, "run", built(t, goGuest), "-", "-f", "identity()", "--no-progress")
	written, _ := io.ReadAll(screen)
	check(t, cmd.Wait())
	want := "id    1\ntext  " + long + "\nmore  a\\x1b[2J\n\nid    2\ntext  b\nmore  null\n"
	if got := strings.ReplaceAll(string(written), "\r\n", "\n"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
