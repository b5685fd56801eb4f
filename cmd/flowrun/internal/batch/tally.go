package batch

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Tally words how far a batch has come. It reads no clock and writes nothing.
type Tally struct {
	Total int

	done, skipped int
	failed        []string
	devices       []string // the log lines that name one, which every job repeats
}

// Add counts an outcome, and returns the lines that tell of it.
func (t *Tally) Add(o Outcome) (lines []string) {
	name := o.Input
	if o.Node != "" {
		name += " on " + o.Node
	}
	for line := range strings.Lines(o.Log) {
		line = strings.TrimSuffix(line, "\n")
		if !strings.HasPrefix(line, "device: ") {
			lines = append(lines, name+": "+line)
			continue
		}
		if o.Node != "" {
			line = o.Node + ": " + line
		}
		if !slices.Contains(t.devices, line) {
			t.devices, lines = append(t.devices, line), append(lines, line)
		}
	}
	switch {
	case o.Err != nil:
		t.failed = append(t.failed, o.Input)
		// The attempt's folder is gone, and the user never named it.
		name += " failed: " + strings.ReplaceAll(o.Err.Error(), strings.TrimSuffix(o.staged("x", o.Attempt), "x"), "")
	case o.Skipped:
		t.skipped++
		return nil
	default:
		t.done++
	}
	return append(lines, fmt.Sprintf("[%d/%d] %s", t.ended(), t.Total, name))
}

func (t *Tally) ended() int { return t.done + t.skipped + len(t.failed) }

// Summary gives the counts.
func (t *Tally) Summary() string {
	text := fmt.Sprintf("%d of %d jobs done", t.done+t.skipped, t.Total)
	if t.skipped > 0 {
		text += fmt.Sprintf(" (%d earlier)", t.skipped)
	}
	if len(t.failed) > 0 {
		text += fmt.Sprintf(", %d failed", len(t.failed))
	}
	return text
}

// Line adds the time to the counts.
func (t *Tally) Line(elapsed time.Duration) string {
	text := fmt.Sprintf("%s, %s", t.Summary(), elapsed.Round(time.Second))
	if t.done > 0 {
		left := elapsed / time.Duration(t.done) * time.Duration(t.Total-t.ended())
		text += fmt.Sprintf(", about %s left", left.Round(time.Second))
	}
	return text
}

// Failed returns the inputs whose jobs failed, sorted.
func (t *Tally) Failed() []string { return slices.Sorted(slices.Values(t.failed)) }
