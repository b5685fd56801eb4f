package scheduler

import (
	"fmt"
	"maps"
	"os"

	"github.com/flowrun/flowrun/flow"
)

// This file keeps a run from erasing a recording.

// checkFiles refuses a new block that would replace what the run has written.
func (a *assembly) checkFiles() error {
	a.recorded = map[string]string{}
	previous := a.previous.Load()
	if previous == nil {
		return nil
	}
	maps.Copy(a.recorded, previous.recorded)
	for _, planned := range previous.plan.Blocks {
		for _, path := range planned.Setup.Writes {
			a.recorded[path] = planned.Name
		}
	}
	for _, planned := range a.plan.Blocks {
		if a.models[a.blocks[planned.Name]] != nil {
			continue
		}
		for _, path := range planned.Setup.Writes {
			if writer := a.recorderOf(path); writer != "" {
				message := fmt.Sprintf("it would erase what %q has recorded in %s", writer, path)
				return planned.Blame(&flow.Error{Param: "path", Message: message, Hint: "write to another file"})
			}
		}
	}
	return nil
}

// recorderOf returns the block that has written a file under any of its names, or "".
func (a *assembly) recorderOf(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return ""
	}
	for other, block := range a.recorded {
		if otherInfo, err := os.Stat(other); err == nil && os.SameFile(info, otherInfo) {
			return block
		}
	}
	return ""
}

// cutShort reports whether the task's input, which has ended, was not read to
// a clean end: its block is being removed, or a source before it gave nothing.
func (t *task) cutShort() bool {
	if t.assembly.next.Load() != nil {
		return true
	}
	seen := map[*task]bool{}
	var starved func(*task) bool
	starved = func(t *task) bool {
		if seen[t] {
			return false
		}
		seen[t] = true
		for _, r := range t.in {
			if starved(r.from.task) {
				return true
			}
		}
		for _, sender := range t.assembly.tasks {
			for _, r := range sender.routes {
				if t.assembly.taskOf[r.to] == t && starved(sender) {
					return true
				}
			}
		}
		return t.gaveNothing()
	}
	return starved(t)
}

// gaveNothing reports whether the task is a source of streams with no item to its name.
func (t *task) gaveNothing() bool {
	if len(t.plan.In) > 0 || len(t.plan.Main.MessagesIn) > 0 {
		return false
	}
	for i := range t.main.written {
		if t.main.written[i].Load() > 0 {
			return t.main.relays
		}
	}
	return len(t.main.written) > 0 || t.main.relays
}
