package live

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"
	"time"
)

func TestStalls(t *testing.T) {
	for name, c := range map[string]struct {
		radio             bool
		step, length      time.Duration
		warnings          int
		fails, failsAtEnd bool
	}{
		"hiccup":          {true, poll, time.Second, 0, false, false},
		"stalled radio":   {true, poll, 3 * time.Second, 1, false, true},
		"unplugged radio": {true, poll, 9 * time.Second, 1, true, true},
		"suspended":       {true, time.Hour, 2 * time.Hour, 0, false, false},
		"quiet sender":    {false, poll, time.Minute, 1, false, false},
	} {
		var log bytes.Buffer
		s, start := newStalls(slog.New(slog.NewTextHandler(&log, nil)), c.radio), time.Now()
		var err error
		for at := time.Duration(0); at < c.length && err == nil; at += c.step {
			err = s.unheard(start.Add(at))
		}
		if strings.Count(log.String(), "WARN") != c.warnings || (err != nil) != c.fails || (s.failure() != nil) != c.failsAtEnd {
			t.Errorf("%s: gave %v, then %v, and logged %s", name, err, s.failure(), log.String())
		}
		if s.heard(); s.failure() != nil {
			t.Errorf("%s: it fails after items have come", name)
		}
	}
}
