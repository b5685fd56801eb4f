package proxy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/plugins/internal/pb"
	"github.com/flowrun/flowrun/plugins/internal/wire"
)

const (
	// mostCounters bounds the names that one process may count under, which last for the run.
	mostCounters = 1000
	// lastIndex leaves room for the runtime's signed arithmetic on a label's index.
	lastIndex = 1 << 62
)

// receive takes in the reply, of which it trusts nothing.
func (s *session) receive() error {
	status := s.process.Area.Status
	err := s.takeCounts()
	if err == nil && (s.process.Area.NotesSize > 0 || status == wire.Failed) {
		err = s.takeNotes(status)
	}
	switch {
	case err != nil:
		return s.fail(err)
	case status == wire.Done:
		return nil
	case status == wire.Ended:
		return io.EOF
	case status == wire.Interrupted && s.context.Err() != nil:
		return context.Canceled
	case status == wire.Interrupted && s.opened.Context.Err() != nil: // which ends the call's context a moment later
		<-s.context.Done()
		return context.Canceled
	}
	return s.fail(&flow.Error{Message: fmt.Sprintf("a call ended with status %d and no reason", status)})
}

func (s *session) takeCounts() error {
	for i, p := range s.states {
		d, section := s.process.Area.Ports[i], s.section(i)
		most, verb := p.Len, "consumed"
		switch {
		case section == messageInput:
			most, verb = s.posted[i], "took"
		case section == messageOutput || d.Reported == 0:
			continue
		case section == output:
			verb = "produced"
		}
		if d.Count < 0 || d.Count > int64(most) {
			return &flow.Error{Message: fmt.Sprintf("it says it %s %d items on %q, but was given %d", verb, d.Count, p.Name, most)}
		}
		if p.Count, p.Reported = int(d.Count), true; section == messageInput {
			s.posted[i] -= p.Count
		}
	}
	return nil
}

func (s *session) takeNotes(status uint64) error {
	var reply pb.Reply
	if err := s.process.Area.Notes(&reply); err != nil {
		return &flow.Error{Message: "its reply is malformed: " + err.Error()}
	}
	if err := s.count(&reply); err != nil {
		return err
	}
	for _, post := range reply.Posts {
		labels, messages, err := wire.DecodePost(post)
		if err != nil {
			return &flow.Error{Message: err.Error()}
		}
		switch section := s.section(int(post.Port)); {
		case section == output && len(messages) == 0:
			p := s.states[post.Port]
			for _, l := range labels {
				if l.Index = max(l.Index, p.Index); l.Index > lastIndex {
					return &flow.Error{Message: fmt.Sprintf("its label %q is on item %d, which no stream reaches", l.Key, l.Index)}
				}
				p.Labels = append(p.Labels, l)
			}
		case section == messageOutput && len(labels) == 0:
			p := s.states[post.Port]
			p.Messages = append(p.Messages, messages...)
		default:
			return &flow.Error{Message: fmt.Sprintf("it sent labels or messages on port number %d, which gives none", post.Port)}
		}
	}
	for _, p := range s.states[len(s.In):][:len(s.Out)] { // the runtime inserts each, from the end
		slices.SortStableFunc(p.Labels, func(a, b flow.Label) int { return cmp.Compare(a.Index, b.Index) })
	}
	if status == wire.Failed {
		return wire.DecodeFaults(reply.Faults)
	}
	return nil
}

func (s *session) count(reply *pb.Reply) error {
	for name, n := range reply.GetCounts() {
		if s.counters[name] = true; len(s.counters) > mostCounters {
			return &flow.Error{Message: fmt.Sprintf("it has more than %d counters", mostCounters), Hint: "count under a few fixed names"}
		}
		s.opened.Count(name, n)
	}
	return nil
}
