package batch

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Progress words how far a batch has come. It reads no clock and writes nothing.
type Progress struct {
	Total int

	done, skipped int
	failed        []string
	devices       []string // the log lines that name one, which every job repeats
}

// Add counts an outcome, and returns the lines that tell of it.
func (p *Progress) Add(o Outcome) (lines []string) {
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
		if !slices.Contains(p.devices, line) {
			p.devices, lines = append(p.devices, line), append(lines, line)
		}
	}
	switch {
	case o.Err != nil:
		p.failed = append(p.failed, o.Input)
		// The attempt's folder is gone, and the user never named it.
		name += " failed: " + strings.ReplaceAll(o.Err.Error(), strings.TrimSuffix(o.staged("x", o.Attempt), "x"), "")
	case o.Skipped:
		p.skipped++
		return nil
	default:
		p.done++
	}
	return append(lines, fmt.Sprintf("[%d/%d] %s", p.ended(), p.Total, name))
}

func (p *Progress) ended() int { return p.done + p.skipped + len(p.failed) }

// Summary gives the counts.
func (p *Progress) Summary() string {
	text := fmt.Sprintf("%d of %d jobs done", p.done+p.skipped, p.Total)
	if p.skipped > 0 {
		text += fmt.Sprintf(" (%d earlier)", p.skipped)
	}
	if len(p.failed) > 0 {
		text += fmt.Sprintf(", %d failed", len(p.failed))
	}
	return text
}

// Line adds the time to the counts.
func (p *Progress) Line(elapsed time.Duration) string {
	text := fmt.Sprintf("%s, %s", p.Summary(), elapsed.Round(time.Second))
	if p.done > 0 {
		left := elapsed / time.Duration(p.done) * time.Duration(p.Total-p.ended())
		text += fmt.Sprintf(", about %s left", left.Round(time.Second))
	}
	return text
}

// Failed returns the inputs whose jobs failed, sorted.
func (p *Progress) Failed() []string { return slices.Sorted(slices.Values(p.failed)) }
