package plan

import (
	"fmt"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/limits"
)

// checkHostMemory refuses a plan whose chunks and windows would not fit the
// host. Go cannot recover from an allocation that fails.
func (p *planner) checkHostMemory() {
	var total, largest int64
	var culprit *Block
	count := func(b *Block, items int64, t flow.Type) {
		bytes := items * int64(t.Size())
		total += bytes
		if bytes > largest {
			largest, culprit = bytes, b
		}
	}
	for _, s := range p.Streams {
		if s.Home != nil && !s.Home.IsCPU() {
			continue
		}
		if k := s.Writer.Kind; k != Gate && k != Map {
			count(s.origin, int64(s.Chunk)*int64(s.Depth), s.Type)
		}
		for _, feed := range s.Readers {
			if feed.Task.Main != nil {
				count(feed.Task.Main, int64(feed.history())+int64(feed.consume()), s.Type)
			}
		}
	}
	if most := limits.Memory(); total > most {
		need := fmt.Sprintf("the run's buffers need %d MiB, over the limit of %d MiB", total>>20, most>>20)
		p.refuse(culprit, need+" on this machine; this block's are the largest",
			"use shorter vectors, smaller steps, less history or a smaller --chunk")
	}
}
