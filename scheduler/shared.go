package scheduler

import "github.com/flowrun/flowrun/dma"

// share tells a plugin's ports which segments hold what they are lent. The plan
// put it all in shared memory, but a driver may have refused to use that for a
// chunk: those items go through a spare buffer, and are counted.
func (t *task) share() error {
	for i, r := range t.in {
		p := t.main.In[i].State
		if p.Segment = r.window.Segment(); p.Segment != nil || len(p.Bytes) == 0 {
			continue
		}
		if err := reserve(&r.spare, len(p.Bytes)); err != nil {
			return err
		}
		n := copy(r.spare.Bytes, p.Bytes)
		p.Bytes, p.Segment = r.spare.Bytes[:n], r.spare.View.Segment()
		r.edge.copied.Add(uint64(n))
	}
	for i, w := range t.out {
		p := t.main.Out[i].State
		if p.Segment = w.chunk.View().Segment(); p.Segment != nil {
			continue
		}
		if err := reserve(&w.spare, w.capacity*w.size); err != nil {
			return err
		}
		p.Bytes, p.Segment = w.spare.Bytes[:len(p.Bytes)], w.spare.View.Segment()
	}
	return nil
}

// unshare moves what a plugin wrote to the spare buffer into the chunk.
func (w *writer) unshare() {
	if room := w.view(w.made); room.Segment() == nil {
		if n := copy(room.Bytes, w.spare.Bytes); len(w.readers) > 0 {
			w.readers[0].edge.copied.Add(uint64(n))
		}
	}
}

func reserve(b *dma.Buffer, size int) (err error) {
	if size <= b.Size {
		return nil
	}
	size = max(size, 2*b.Size)
	if err = b.Release(); err == nil {
		*b, err = dma.NewSharedBuffer(size)
	}
	return err
}
