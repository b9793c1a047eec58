package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/format/files"
)

const (
	// progressDelay keeps the bar out of short runs.
	progressDelay = time.Second
	progressTick  = 200 * time.Millisecond
)

// progress is a bar on the terminal's last line, which makes way for whatever else is written.
type progress struct {
	meter    files.Meter
	terminal io.Writer
	start    time.Time

	mu    sync.Mutex
	turns int // of the spinner
	stage string
	stats func() handlers.Stats // nil until the run has begun
	shown int                   // the width of what is on the line
	// midLine says that someone else's line is unfinished.
	midLine bool
	// blockedSince is when the write to a pipe that is under way began.
	blockedSince time.Time
}

// withProgress returns the surroundings for a run, which must write only through them until end.
// Without a terminal, nothing is drawn.
func (a *app) withProgress(f *runFlags) (_ *app, _ *progress, end func()) {
	p := &progress{terminal: a.stderr, start: time.Now(), stage: "loading"}
	typing := isTerminal(a.stdin) && slices.Contains(f.inputPaths(), "-")
	if f.noProgress || typing || !isTerminal(a.stderr) || os.Getenv("TERM") == "dumb" {
		return a, p, func() {}
	}
	shared := *a
	shared.stderr, shared.stdout = sharedLine{p, a.stderr}, watchedPipe{p, a.stdout}
	if isTerminal(a.stdout) {
		shared.stdout = sharedLine{p, a.stdout}
	}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for wait := progressDelay; ; wait = progressTick {
			select {
			case <-time.After(wait):
				p.locked(p.draw)
			case <-stop:
				p.locked(p.clear)
				return
			}
		}
	}()
	return &shared, p, func() {
		close(stop)
		<-stopped
	}
}

func (p *progress) locked(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
}

// enter names what the run is doing. stats may be nil.
func (p *progress) enter(stage string, stats func() handlers.Stats) {
	p.locked(func() { p.stage, p.stats = stage, stats })
}

func (p *progress) draw() {
	// A reader that has stopped, such as a pager, has the screen.
	if p.midLine || !p.blockedSince.IsZero() && time.Since(p.blockedSince) > progressTick {
		return
	}
	figures := time.Since(p.start).Truncate(time.Second).String()
	if p.stats != nil {
		s := p.stats()
		figures += fmt.Sprintf(", %s rows in, %s out", thousands(s.RowsIn), thousands(s.RowsOut))
	}
	// The line must not wrap, even when the terminal echoes ^C after it.
	width := min(max(cmp.Or(terminalWidth(p.terminal), 80), 4), 100) - 3
	line := p.stage + " " + p.gauge(width-len(p.stage)-len(figures)-2) + " " + figures
	_, _ = fmt.Fprintf(p.terminal, "\r%-*.*s", width, width, line)
	p.shown = width + len("^C")
}

// gauge is plain text, which works on any terminal. A library would draw it with text/template, which makes the linker
// keep every exported method of the program.
func (p *progress) gauge(width int) string {
	at, size := p.meter.Position()
	if at >= size { // once the input is read, as for grouping, nothing says how much is left
		p.turns++
		return string(`|/-\`[p.turns%4])
	}
	share, room := float64(at)/float64(size), max(width-len("[] 100%"), 1)
	return fmt.Sprintf("[%-*s] %3.0f%%", room, strings.Repeat("=", int(share*float64(room-1)))+">", 100*share)
}

func (p *progress) clear() {
	if p.shown > 0 {
		_, _ = io.WriteString(p.terminal, "\r"+strings.Repeat(" ", p.shown)+"\r")
		p.shown = 0
	}
}

func thousands(n int64) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

// sharedLine writes to the bar's terminal.
type sharedLine struct {
	p   *progress
	out io.Writer
}

func (w sharedLine) Write(text []byte) (n int, err error) {
	w.p.locked(func() {
		w.p.clear()
		if n, err = w.out.Write(text); n > 0 {
			w.p.midLine = text[n-1] != '\n'
		}
	})
	return n, err
}

// watchedPipe writes to a standard output that is no terminal.
type watchedPipe sharedLine

func (w watchedPipe) Write(text []byte) (int, error) {
	w.p.locked(func() { w.p.blockedSince = time.Now() })
	defer w.p.locked(func() { w.p.blockedSince = time.Time{} })
	return w.out.Write(text)
}
