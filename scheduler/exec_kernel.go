package scheduler

import (
	"encoding/binary"
	"io"
	"sync/atomic"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/limits"
)

// kernelExecutor queues the launches of one or more blocks on a device. A call
// stays open where the host needs its results: the count of a Variable shape, or
// what Launch.Then reads.
type kernelExecutor struct {
	*chain
	task   *task
	device *dma.Device
	built
	launch  flow.Launch
	branch  *branch // nil unless it reads from a trunk
	arrived atomic.Bool
	arrive  func() // sets arrived; made once
}

// built is a launcher, and the memory that it was given.
type built struct {
	launcher         flow.Launcher
	launched         int // times, since it was built
	clips            *clipCounts
	made, madeOnHost dma.View // the count of items that a Variable kernel wrote
	memory           allocations
}

func (k *kernelExecutor) release() error {
	if k.launcher != nil {
		k.launcher.Release()
	}
	k.branch.release()
	return k.memory.close()
}

func newKernelExecutor(t *task, device *dma.Device) *kernelExecutor {
	k := &kernelExecutor{chain: &t.chain, task: t, device: device}
	k.arrive = func() {
		k.arrived.Store(true)
		t.Wake()
	}
	return k
}

// smallBuffers returns memory on the device, and pinned memory to download it
// to: a driver may wait for a transfer to any other.
func (k *kernelExecutor) smallBuffers(size int) (device, host dma.View, err error) {
	for memory, view := range map[dma.Memory]*dma.View{dma.OnDevice: &device, dma.Pinned: &host} {
		own, err := k.memory.newPool(dma.PoolConfig{Memory: memory, Device: k.device, Size: size, Depth: 1})
		if err != nil {
			return device, host, err
		}
		*view = own.Get().View() // which lasts as long as the pool
	}
	return device, host, nil
}

// longestLaunch returns the most steps in a launch. With its history, each port then has under 2^31
// bytes, so an int indexes them as any type. Chunks do not see to that: a pushed buffer has any size.
func (k *kernelExecutor) longestLaunch() int {
	widest := 1
	for _, r := range k.in {
		widest = max(widest, r.consume*r.size)
	}
	for _, w := range k.out {
		widest = max(widest, w.produce*w.size)
	}
	return max(1, limits.StepBytes/widest)
}

func (k *kernelExecutor) call(steps int) error {
	if err := k.queueLaunch(steps); err != nil {
		return k.discardOutput(err)
	}
	if !k.countsOnDevice() && k.launch.Then == nil {
		return k.settle()
	}
	k.task.open = k
	k.queue.Then(k.arrive)
	return nil
}

func (k *kernelExecutor) queueLaunch(steps int) (err error) {
	if err := k.pollClips(); err != nil {
		return err
	}
	if k.shape.Variable && k.made.Size == 0 {
		k.made, k.madeOnHost, err = k.smallBuffers(4)
	}
	if err != nil {
		return err
	}
	l := &k.launch
	*l = flow.Launch{Queue: k.queue, Steps: steps, In: l.In[:0], Out: l.Out[:0], Count: k.made}
	for _, w := range k.out {
		l.Out = append(l.Out, w.view(w.made))
	}
	for i, r := range k.in {
		l.In, l.Padding = append(l.In, r.shown(k.shape.HistoryOn(i), r.used)), max(l.Padding, r.usedPadding())
	}
	l.First, l.FirstOut = k.main.position()
	if len(k.in) > 0 { // the counters leave out what earlier launches took of a tail
		l.First += uint64(max(0, k.in[0].padding-k.in[0].items))
	}
	k.launched++
	if err := k.queue.SetOwner(k.plan, k.launched <= exactLaunches); err != nil {
		return err
	}
	k.lend(false)
	if err := k.main.Launch(k.launcherFor(), l); err != nil || !k.countsOnDevice() {
		return err
	}
	return k.queue.Download(k.madeOnHost, k.made)
}

func (k *kernelExecutor) complete() (moved bool, err error) {
	if !k.arrived.Swap(false) {
		return false, nil
	}
	k.task.open = nil
	if k.task.run.aborted.Load() {
		return true, io.EOF
	}
	if k.launch.Then != nil {
		if err := k.main.Call(k.launch.Then); err != nil {
			return true, err
		}
	}
	if err := k.settle(); err != nil {
		return true, err
	}
	_, err = k.task.advance()
	return true, err
}

func (k *kernelExecutor) countsOnDevice() bool { return k.shape.Variable && !k.launch.Counted }

// settle ends the loan of the ports, and gives the outputs of a Variable shape their count.
func (k *kernelExecutor) settle() error {
	if err := k.takeBack(false, false); err != nil || !k.shape.Variable {
		return err
	}
	made := int64(k.launch.Made)
	if k.countsOnDevice() {
		made = int64(binary.LittleEndian.Uint32(k.madeOnHost.Bytes))
	}
	for _, w := range k.out {
		if made < 0 || made > int64(w.made) {
			return &flow.Error{
				Message: "its kernel says it wrote more items than it had room for",
				Hint:    "a step may write at most produce items",
			}
		}
		w.made = int(made)
	}
	return nil
}
