package program

import (
	"bytes"
	"testing"
	"time"

	"github.com/flowrun/flowrun/internal/testing/programtest"
)

// Each launch depends on the one before, so one that ran twice or out of turn would show.
const uneven = `kernel void step_on(global uchar *out, ulong at, uchar by) {
	size_t i = at + get_global_id(0);
	uint x = i;
	for (int n = get_local_size(0) == 32 ? 0 : ROUNDS; n > 0; n--) x = x * x + n;
	out[i] = out[i] * 3 + by + (x == 7 && by == 255);
}`

func TestTuningFindsTheFastGroupAndRunsEachLaunchOnce(t *testing.T) {
	t.Setenv("FLOWRUN_CACHE_DIR", t.TempDir())
	d := programtest.Open(t)
	rounds := "-D ROUNDS=2000"
	if d.IsGPU() { // or even the slow launch is too brief to tell anything
		rounds += "00"
	}
	open := func() *Kernel {
		k, err := NewKernel(d.Device, uneven, rounds, "step_on")
		d.Must(err)
		k.Group = 64
		k.tune(d.Description, 32)
		return k
	}
	const n = leastItems
	k, state, want := open(), d.Upload(make([]byte, n), 0), byte(0)
	for by := range byte(3 * trials) {
		args := k.Args(0)
		args.View(state, 1)
		Value(&args, by)
		d.Must(args.Err())
		d.Must(k.Run(d.Queue, n))
		if want = want*3 + by; by == 2*trials-1 {
			d.Must(d.Queue.Finish())
		}
	}
	if !bytes.Equal(d.Download(state), bytes.Repeat([]byte{want}, n)) || k.Group != 32 {
		t.Errorf("wrong state, or a group of %d from %v", k.Group, k.tuner.rates)
	}
	k.Release()
	k = open()
	defer k.Release()
	if k.Group != 32 || k.tuner != nil {
		t.Errorf("the next run starts with %d", k.Group)
	}
}

func TestTuningIgnoresWhatItCannotTell(t *testing.T) {
	for name, took := range map[string][2]time.Duration{"too brief": {leastTime / 2, leastTime / 4}, "too close": {1000 * leastTime, 990 * leastTime}} {
		tuner := &tuner{sizes: []int{256, 64}, rates: make([]float64, 2), timed: make([]int, 2)}
		for i := range 2 * trials {
			tuner.note(i%2, leastItems, took[i%2])
		}
		if size, settled := tuner.best(); size != 256 || !settled {
			t.Errorf("%s: %d, %v", name, size, settled)
		}
	}
}
