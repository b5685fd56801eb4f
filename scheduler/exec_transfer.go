package scheduler

import "github.com/flowrun/flowrun/internal/plan"

// transferExecutor moves a stream between the host and a device, or maps it.
type transferExecutor struct{ *chain }

func (e transferExecutor) call(items int) error {
	r, w := e.in[0], e.out[0]
	src := r.shown(0, items)
	switch e.plan.Kind {
	case plan.Upload:
		r.edge.uploaded.Add(uint64(src.Size))
		return e.queue.Upload(w.view(items), src)
	case plan.Download:
		r.edge.downloaded.Add(uint64(src.Size))
		return e.queue.Download(w.view(items), src)
	}
	return w.chunk.Map(r.front.chunk, src)
}
