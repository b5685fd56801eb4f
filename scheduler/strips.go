package scheduler

import (
	"errors"
	"io"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/internal/block/instance"
)

// stripBytes lets a strip of the input, two between blocks and one of the
// output share a first-level cache.
const stripBytes = 8 << 10

// callChain runs fused element-wise blocks on the host: each in turn on one
// strip, and then on the next.
func (t *task) callChain(items int) error {
	widest := 0
	for _, b := range t.blocks {
		widest = max(widest, b.Setup.In[0].Type.Size(), b.Setup.Out[0].Type.Size())
	}
	strip := max(1, stripBytes/widest)
	if t.strips.Size < 2*strip*widest {
		t.strips = dma.NewHostBuffer(2 * strip * widest)
	}
	defer t.endLoans()
	out := t.out[0]
	for at := 0; at < items; at += strip {
		n := min(strip, items-at)
		for i, r := range t.in {
			lendStrip(&t.main.In[i], r.shownBytes(0, items)[at*r.size:][:n*r.size], n, uint64(r.pos)+uint64(at))
		}
		var between []byte
		for i, b := range t.blocks {
			index := b.written[0].Load() + uint64(at)
			if i > 0 {
				lendStrip(&b.In[0], between, n, index)
			}
			if between = t.strips.Bytes[i%2*strip*widest:][:n*b.Setup.Out[0].Type.Size()]; i == len(t.blocks)-1 {
				between = out.bytes(items)[at*out.size:][:n*out.size]
			}
			lendStrip(&b.Out[0], between, n, index)
			if err := b.callOnStrip(n); err != nil {
				return err
			}
		}
	}
	return nil
}

func lendStrip(p *instance.Port, bytes []byte, n int, index uint64) {
	s := p.State
	s.Bytes, s.Len, s.Index, s.Labels, s.Count, s.Reported = bytes[:len(bytes):len(bytes)], n, index, s.Labels[:0], 0, false
}

func (b *block) callOnStrip(n int) error {
	err := b.Work(&b.env)
	if err == nil && (b.In[0].State.Reported || b.Out[0].State.Reported) {
		_, err = reported(&b.In[0], "consumed", n, n, false, nil)
		_, err = reported(&b.Out[0], "produced", n, n, false, err)
		return b.Blame(err)
	}
	if errors.Is(err, io.EOF) {
		return b.Blame(errors.New("a block with a Formula cannot end its stream"))
	}
	return err
}

// endLoans keeps a slice of mapped memory from outliving the call.
func (t *task) endLoans() {
	for _, p := range t.main.In {
		p.State.Bytes = nil
	}
	t.main.Out[0].State.Labels = nil
	t.blocks[len(t.blocks)-1].Out[0].State.Bytes = nil
}
