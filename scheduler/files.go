package scheduler

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/internal/plan"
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
		for _, path := range plan.Files(planned.Setup.Writes) {
			a.recorded[path] = planned.Name
		}
	}
	for _, planned := range a.plan.Blocks {
		if a.models[a.blocks[planned.Name]] != nil {
			continue
		}
		for _, path := range plan.Files(planned.Setup.Writes) {
			if writer := a.recorderOf(path); writer != "" {
				message := fmt.Sprintf("it would erase what %q has recorded in %s", writer, path)
				return refuseFile(&a.blocks[planned.Name].Instance, path, message)
			}
		}
	}
	return nil
}

func refuseFile(b *instance.Instance, path, message string) error {
	return b.BlameFile(path, &flow.Error{Message: message, Hint: "write to another file"})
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

// tellEnd lets a block that writes a file, or feeds another run, know how its
// input has ended. A writer whose context has ended keeps an earlier file.
func (t *task) tellEnd() {
	forwarder, forwards := t.main.Block.(instance.Forwarder)
	switch {
	case !forwards && len(plan.Files(t.main.Setup.Writes)) == 0:
	case t.run.stopping.Load() || t.assembly.next.Load() != nil || t.starved(map[*task]bool{}):
		t.interrupt()
	case forwards:
		forwarder.CleanEnd()
	}
}

// starved reports whether a source before the task gave no item at all, or was
// cut short in another run.
func (t *task) starved(seen map[*task]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	if len(t.in) == 0 && len(t.main.MessagesIn) == 0 {
		if relay, ok := t.main.Block.(instance.Relay); ok {
			return relay.CutShort()
		}
		return len(t.out) > 0 && sum(t.main.written) == 0
	}
	return slices.ContainsFunc(t.assembly.tasks, func(other *task) bool { return other.feeds(t) && other.starved(seen) })
}

func (t *task) feeds(to *task) bool {
	return slices.ContainsFunc(to.in, func(r *reader) bool { return r.from.task == t }) ||
		slices.ContainsFunc(t.routes, func(r *route) bool { return t.assembly.taskOf[r.to] == to })
}

// feedsFile reports whether the outputs lead to a file, or to a run that may write one.
func (t *task) feedsFile() bool {
	for b := range plan.Reach(t.plan.Main, (*plan.Block).Readers) {
		_, forwards := t.assembly.blocks[b.Name].Block.(instance.Forwarder)
		if forwards || len(b.Setup.Writes) > 0 {
			return true
		}
	}
	return false
}

// offerLead sends a gate's lead. On the way to a file that waits for the sources
// to give something, so that silence alone replaces no recording.
func (t *task) offerLead() (moved bool, err error) {
	if !slices.Contains(t.assembly.heldLeads, t) {
		return true, t.sendLead()
	}
	steps, ended, err := t.input()
	switch {
	case err != nil:
		return true, err
	case steps > 0 || !t.starved(map[*task]bool{}):
	case !ended:
		return false, nil
	case !t.stays():
		t.lead = 0
		return true, nil
	}
	return true, t.sendLead()
}

// releaseLeads follows a source's first items. A gate in a loop would not
// otherwise learn of them.
func (t *task) releaseLeads() {
	t.begun = true
	for _, gate := range t.assembly.heldLeads {
		gate.Wake()
	}
}
