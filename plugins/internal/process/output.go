package process

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	keptLines   = 20
	longestLine = 16 << 10 // a longer one is taken in pieces
)

// The handshake may follow other output on its line. Fields past the fifth are ignored.
var handshakePattern = regexp.MustCompile(`(1\|(\d+)\|(?:unix|tcp)\|[^|]*(?:\|[^|]*)?).*$`)

// output logs what a plugin prints and keeps the end of it. go-plugin takes the
// first line for the handshake, so it is shown that line alone.
type output struct {
	log       *slog.Logger
	handshake *io.PipeReader
	announce  *io.PipeWriter

	mu     sync.Mutex
	spoken string // the protocol's version
	lines  []string
	crash  string // the first line of a Go crash, which its stacks push out of lines
}

func newOutput(log *slog.Logger) *output {
	o := &output{log: log}
	o.handshake, o.announce = io.Pipe()
	return o
}

func (o *output) follow(printed io.Reader) {
	for r := bufio.NewReaderSize(printed, longestLine); ; {
		text, _, err := r.ReadLine()
		if err != nil {
			return
		}
		line := string(text)
		if o.version() == "" {
			if m := handshakePattern.FindStringSubmatch(line); m != nil {
				o.mu.Lock()
				o.spoken, line = m[2], strings.TrimSuffix(line, m[0])
				o.mu.Unlock()
				_, _ = io.WriteString(o.announce, m[1]+"\n")
			}
		}
		o.add(line)
	}
}

// Write takes what go-plugin forwards over gRPC.
func (o *output) Write(text []byte) (int, error) {
	for line := range strings.SplitSeq(string(text), "\n") {
		o.add(line)
	}
	return len(text), nil
}

func (o *output) add(line string) {
	if strings.TrimSpace(line) == "" {
		return
	}
	o.mu.Lock()
	if o.crash == "" && (strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")) {
		o.crash = line
	}
	o.lines = append(o.lines[max(0, len(o.lines)+1-keptLines):], line)
	o.mu.Unlock()

	var record map[string]any
	var level slog.Level
	_ = json.Unmarshal([]byte(line), &record) // any other line is plain text
	name, _ := record[slog.LevelKey].(string)
	message, ok := record[slog.MessageKey].(string)
	if !ok || level.UnmarshalText([]byte(name)) != nil {
		o.log.Info(line)
		return
	}
	var attrs []slog.Attr
	for _, key := range slices.Sorted(maps.Keys(record)) {
		if key != slog.LevelKey && key != slog.MessageKey && key != slog.TimeKey {
			attrs = append(attrs, slog.Any(key, record[key]))
		}
	}
	o.log.LogAttrs(context.Background(), level, message, attrs...)
}

func (o *output) version() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.spoken
}

// last returns the last lines as part of a hint, or "" if there are none.
func (o *output) last() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	lines := o.lines
	if len(lines) == 0 {
		return ""
	}
	if o.crash != "" && !slices.Contains(lines, o.crash) {
		lines = append([]string{o.crash, "…"}, lines...)
	}
	return "it last printed:\n  " + strings.Join(lines, "\n  ")
}
