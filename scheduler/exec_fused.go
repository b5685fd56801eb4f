package scheduler

import (
	"errors"
	"io"
	"slices"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/internal/block/instance"
)

// stripBytes lets a strip of the input, two between blocks and one of the
// output share a first-level cache.
const stripBytes = 8 << 10

// fusedExecutor runs fused element-wise blocks on the host: each in turn on one
// strip, and then on the next.
type fusedExecutor struct {
	*chain
	strips dma.Buffer // two, for the items between blocks
}

func (f *fusedExecutor) call(items int) error {
	widest := 0
	for _, b := range f.blocks {
		widest = max(widest, b.Setup.In[0].Type.Size(), b.Setup.Out[0].Type.Size())
	}
	strip := max(1, stripBytes/widest)
	if f.strips.Size < 2*strip*widest {
		f.strips = dma.NewHostBuffer(2 * strip * widest)
	}
	defer f.endLoans()
	out := f.out[0]
	for at := 0; at < items; at += strip {
		n := min(strip, items-at)
		for i, r := range f.in {
			lendStrip(&f.main.In[i], r.shownBytes(0, items)[at*r.size:][:n*r.size], n, uint64(r.pos)+uint64(at))
		}
		var between []byte
		for i, b := range f.blocks {
			index := b.written[0].Load() + uint64(at)
			if i > 0 {
				lendStrip(&b.In[0], between, n, index)
			}
			between = f.strips.Bytes[i%2*strip*widest:][:n*b.Setup.Out[0].Type.Size()]
			if i == len(f.blocks)-1 {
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
	s.Bytes, s.Len, s.Index, s.Labels, s.Count, s.Reported = slices.Clip(bytes), n, index, s.Labels[:0], 0, false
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
func (f *fusedExecutor) endLoans() {
	for _, p := range f.main.In {
		p.State.Bytes = nil
	}
	f.main.Out[0].State.Labels = nil
	f.last().Out[0].State.Bytes = nil
}
