package scheduler

import (
	"bytes"
	"slices"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
)

// silence fills dst with silent items, through the queue unless that is nil.
func (t *task) silence(queue *dma.Queue, dst dma.View, kind flow.Type) error {
	if !kind.IsComplex() && !t.plan.Main.Setup.Samples {
		kind = flow.I8 // bits and counts start from 0
	}
	if queue == nil {
		kind.Silence(dst.Bytes)
		return nil
	}
	part := make([]byte, kind.Part().Size())
	kind.Silence(part)
	if part[len(part)-1] == 0 {
		return queue.Zero(dst)
	}
	items := bytes.Repeat(part, dst.Size/len(part))
	t.uploads = append(t.uploads, items)
	return queue.Upload(dst, dma.View{Bytes: items})
}

// addSilence appends n silent items to the reader's seam.
func (r *reader) addSilence(n int) error {
	s, kind := &r.kept, r.task.plan.In[slices.Index(r.task.in, r)].From.Type
	if err := s.makeRoom(n, s.start); err != nil {
		return err
	}
	s.end += int64(n)
	return r.task.silence(s.queue, s.from(s.end-int64(n)), kind)
}
