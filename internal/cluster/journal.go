package cluster

import (
	"context"
	"log/slog"
	"slices"
	"sync"
)

// mostRecords bounds the log that waits for a controller. The oldest go.
const mostRecords = 1000

// journal keeps a part's log until its controller has it.
type journal struct {
	mu      sync.Mutex
	records []record
	total   int
}

func (j *journal) logger() *slog.Logger { return slog.New(journalHandler{journal: j}) }

// since returns what follows the first n records, and forgets those.
func (j *journal) since(n int) (_ []record, total int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.records = j.records[max(0, len(j.records)-max(0, j.total-n)):]
	return slices.Clone(j.records), j.total
}

type journalHandler struct {
	*journal
	attrs [][2]string
}

func (journalHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}

func (h journalHandler) WithGroup(string) slog.Handler { return h }

func (h journalHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, a := range attrs {
		h.attrs = append(slices.Clip(h.attrs), [2]string{a.Key, a.Value.String()})
	}
	return h
}

func (h journalHandler) Handle(_ context.Context, r slog.Record) error {
	attrs := slices.Clip(h.attrs)
	for a := range r.Attrs {
		attrs = append(attrs, [2]string{a.Key, a.Value.String()})
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.records = append(h.records[max(0, len(h.records)-mostRecords+1):], record{r.Level, r.Message, attrs})
	h.total++
	return nil
}

func (r record) replay(logger *slog.Logger, node string) {
	for _, a := range r.Attrs {
		logger = logger.With(a[0], a[1])
	}
	logger.Log(context.Background(), r.Level, r.Message, "node", node)
}
