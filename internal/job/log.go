package job

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"sync"

	"github.com/wasmudf/wasmudf/internal/format/render"
)

// logHandler prints what guests log as plain lines, with control characters escaped.
type logHandler struct {
	mu  sync.Mutex
	out io.Writer
}

func newLogHandler(out io.Writer) *logHandler { return &logHandler{out: out} }

func (h *logHandler) redirect(out io.Writer) (previous io.Writer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	previous, h.out = h.out, out
	return previous
}

func (h *logHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}

// WithAttrs drops the tenant's name, which says nothing where there is only one.
func (h *logHandler) WithAttrs([]slog.Attr) slog.Handler { return h }
func (h *logHandler) WithGroup(string) slog.Handler      { return h }

func (h *logHandler) Handle(_ context.Context, record slog.Record) error {
	text := record.Message
	record.Attrs(func(attr slog.Attr) bool {
		if attr.Key != "source" {
			text += " " + attr.String()
		}
		return true
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	_, err := fmt.Fprintln(h.out, render.PrintableLines(text, ""))
	return err
}
