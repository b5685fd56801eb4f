package instance

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/folding"
)

// guard makes a call on the block. Any error but io.EOF comes back as its fault.
func (b *Instance) guard(call func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = b.Blame(Panicked(value))
		}
	}()
	if err = call(); err == io.EOF { //nolint:errorlint // a wrapped EOF is a failed read, not a clean end
		return err
	}
	return b.Blame(err)
}

// Panicked describes a panic, with the block's own part of the stack. It is
// called from the deferred function that recovered value.
func Panicked(value any) error {
	if fault, ok := value.(*flow.Error); ok {
		return fault
	}
	var callers [16]uintptr
	var trace []string
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for more := true; more; {
		var f runtime.Frame
		if f, more = frames.Next(); strings.Contains(f.Function, "/internal/block/instance.") {
			break
		}
		if !strings.HasPrefix(f.Function, "runtime.") {
			trace = append(trace, fmt.Sprintf("%s (%s:%d)", f.Function, f.File, f.Line))
		}
	}
	return &flow.Error{Message: fmt.Sprint("panic: ", value), Hint: strings.Join(trace, "\n")}
}

// Open calls the block's Open, if it has one.
func (b *Instance) Open(env *flow.Env) error {
	if block, ok := As[interface{ Open(*flow.Env) error }](b.Block); ok {
		if err := b.guard(func() error { return block.Open(env) }); err != nil {
			return err
		}
	}
	b.closing = true
	return nil
}

// Work calls the block's Work. Its ports hold what it is lent.
func (b *Instance) Work(env *flow.Env) error {
	return b.guard(func() error { return b.worker.Work(env) })
}

type flusher interface{ Flush(*flow.Env) error }

// Flushes reports whether the block has a Flush method.
func (b *Instance) Flushes() bool {
	_, ok := As[flusher](b.Block)
	return ok
}

// Flush calls the block's Flush, which it must have.
func (b *Instance) Flush(env *flow.Env) error {
	block, _ := As[flusher](b.Block)
	return b.guard(func() error { return block.Flush(env) })
}

// Close calls the block's Close, once, if it was built or opened.
func (b *Instance) Close() error {
	block, ok := As[io.Closer](b.Block)
	if !ok || !b.closing {
		return nil
	}
	b.closing = false
	return b.guard(block.Close)
}

// Elementwise reports whether the runtime writes the block's kernel.
func (b *Instance) Elementwise() bool {
	_, ok := As[flow.Elementwise](b.Block)
	s := b.Setup
	return ok && len(b.In) > 0 && len(b.Out) == 1 && s.Consume == 1 && s.Produce == 1 && s.History == 0 && !s.Variable &&
		s.In[0].Type.Len() == s.Out[0].Type.Len()
}

// Inline returns an Elementwise block as a part of a kernel.
func (b *Instance) Inline() (folding.Inline, error) {
	inline := folding.Inline{Name: b.Name, Out: b.Setup.Out[0].Type, Clips: b.Clips}
	for _, in := range b.Setup.In {
		inline.In = append(inline.In, in.Type)
	}
	block, _ := As[flow.Elementwise](b.Block)
	err := b.guard(func() error {
		inline.Formula = block.Formula()
		return nil
	})
	return inline, err
}

// Build calls the block's Build.
func (b *Instance) Build(target *flow.Target) (launcher flow.Launcher, err error) {
	block, ok := As[flow.Builder](b.Block)
	if !ok {
		return nil, b.Blame(errors.New("a block with a Formula maps one item of each input to one of a single output"))
	}
	around := folding.Of(target)
	around.Clips = b.Clips
	err = b.guard(func() (err error) {
		launcher, err = block.Build(folding.With(*target, around))
		return err
	})
	b.closing = b.closing || err == nil
	return launcher, err
}

// Launch calls a launcher on the block's behalf.
func (b *Instance) Launch(launcher flow.Launcher, launch *flow.Launch) error {
	return b.guard(func() error { return launcher.Launch(launch) })
}
