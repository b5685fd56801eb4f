package scheduler

import (
	"context"
	"errors"
	"io"
	"slices"
)

// hostExecutor calls the Work and Flush of one block's Go code.
type hostExecutor struct {
	*chain
	context context.Context // the task's
	shared  bool            // the block is lent only shared memory
}

func (h *hostExecutor) call(int) error {
	if err := h.lendPorts(); err != nil {
		return err
	}
	return h.endWork(h.main.Work(&h.main.env))
}

func (h *hostExecutor) lendPorts() error {
	h.lend(!h.shape.Gate)
	if h.shared {
		if err := h.share(); err != nil {
			return h.discardOutput(err)
		}
	}
	return nil
}

func (h *hostExecutor) takePorts(free, silent bool) error {
	err := h.takeBack(free, silent)
	if h.shared {
		h.unshare()
	}
	return err
}

// endWork reads back the reports of a call that has returned err.
func (h *hostExecutor) endWork(err error) error {
	source, sink := h.source(), len(h.out) == 0
	interrupted := err != nil && h.context.Err() != nil
	if interrupted && errors.Is(err, context.Canceled) {
		err = io.EOF
	}
	// A fixed shape is what labels and joins are reckoned by, so it is binding.
	free := source || sink || h.shape.Variable || h.shape.Gate || err != nil
	silent := source && err != nil || !source && h.shape.Variable && !h.shape.Gate
	if err := h.takePorts(free, silent); err != nil {
		return err
	}
	if interrupted && len(h.in) == 0 && errors.Is(err, io.EOF) {
		return nil // the next step sees why: it may only be a commit
	}
	return err
}

// flush shows the block what is left of its inputs, and gives it room.
func (h *hostExecutor) flush() (again bool, err error) {
	for _, r := range h.in {
		if _, err := r.offer(r.consume); err != nil {
			return false, err
		}
	}
	h.offerAll(mostSteps)
	if err := h.lendPorts(); err != nil {
		return false, err
	}
	for i, r := range h.in {
		if r.ended {
			h.main.In[i].State.Labels = r.labels
		}
		h.main.In[i].State.Reported = true // it consumes only what it says
	}
	flushed := h.main.Flush(&h.main.env)
	if err := h.takePorts(true, true); err != nil || errors.Is(flushed, io.EOF) {
		return false, err
	}
	return slices.ContainsFunc(h.out, func(w *writer) bool { return w.made > 0 }), flushed
}
