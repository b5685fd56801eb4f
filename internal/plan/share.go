package plan

import "github.com/flowrun/flowrun/dma"

// Isolated reports whether the task's Go code runs in another process.
func (t *Task) Isolated() bool { return (t.Kind == Work || t.Kind == Gate) && t.Main.isolated }

// plugins counts the tasks that need a core for a process of their own.
func (p *planner) plugins() (n int) {
	for _, t := range p.Tasks {
		if t.Isolated() {
			n++
		}
	}
	return n
}

// share puts the chunks that a plugin reads or writes in shared memory.
func (p *planner) share() {
	for _, t := range p.Tasks {
		if t.Kind != Work || !t.Isolated() {
			continue
		}
		t.Main.Reason += ", in a plugin's process"
		for _, s := range t.Out {
			s.Shared = true
		}
		for _, feed := range t.In {
			feed.From.share()
		}
	}
	for _, t := range p.Tasks {
		for _, feed := range t.In {
			if feed.Edge != nil {
				feed.Edge.explainShared(feed.From)
			}
		}
	}
}

// share marks the stream, and the one whose chunks it only passes on or shows.
func (s *Stream) share() {
	if s.Shared {
		return
	}
	s.Shared = true
	if s.Writer.Kind == Gate || s.Writer.Kind == Map {
		s.Writer.In[0].From.share()
	}
}

func (e *Edge) explainShared(read *Stream) {
	if !read.Shared {
		read = e.Stream
	}
	if !read.Shared || e.Memory == dma.OnDevice {
		return
	}
	const otherwise = " (if the driver refuses, it is copied once more, into bytes_copied)"
	e.Memory = dma.Shared
	switch read.Memory {
	case dma.Pinned:
		e.Reason += "; a plugin maps that same memory" + otherwise
	case dma.Mapped:
		e.Reason += "; a plugin maps it too" + otherwise
	default:
		e.Reason += "; a plugin maps the chunks, so nothing is copied"
	}
}
