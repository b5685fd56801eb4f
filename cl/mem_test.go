package cl_test

import (
	"bytes"
	"math"
	"runtime"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/flowrun/flowrun/cl"
)

func TestBufferCommands(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		q, want, other := r.queue, noise(1, 4099), pin(t, noise(2, 4099))
		m, n := r.buffer(t, want), r.buffer(t, other)

		done(q.Write(m, 7, other[:100], nil))
		copy(want[7:], other[:100])
		done(q.Copy(m, 200, n, 301, 55, nil))
		copy(want[200:], other[301:356])
		done(q.Fill(m, 400, 40, []byte{1, 2, 3, 4}, nil))
		copy(want[400:], bytes.Repeat([]byte{1, 2, 3, 4}, 10))
		done(q.Migrate([]cl.Mem{m, n}, cl.MigrateToHost, nil))

		mapped, e, err := q.Map(m, cl.MapRead|cl.MapWrite, 390, 77, nil)
		done(e, err)
		same(t, "mapped", mapped, want[390:467])
		mapped[76]++
		want[466]++
		done(q.Unmap(m, mapped[:0], nil))

		same(t, "whole", r.read(t, m), want)
		done(q.Read(m, 4000, other[:99], nil))
		same(t, "tail", other[:99], want[4000:])
	})
}

func TestRangesOutsideABufferAreRefused(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		q, host := r.queue, make([]byte, 16)
		m, n := r.buffer(t, make([]byte, 64)), r.buffer(t, make([]byte, 64))
		for _, at := range []int{-8, 56} {
			is(t, "write", failure(q.Write(m, at, host, nil)), cl.InvalidValue)
			is(t, "read", failure(q.Read(m, at, host, nil)), cl.InvalidValue)
			is(t, "copy", failure(q.Copy(m, at, n, 0, 16, nil)), cl.InvalidValue)
			is(t, "fill", failure(q.Fill(m, at, 16, host[:1], nil)), cl.InvalidValue)
			_, _, err := q.Map(m, cl.MapRead, at, 16, nil)
			is(t, "map", err, cl.InvalidValue)
		}
		for _, at := range []cl.Layout{
			{Origin: [3]int{1}}, {Origin: [3]int{-1}}, {Pitch: cl.Pitch{Row: 9}},
			{Origin: [3]int{0, 0, 4}, Pitch: cl.Pitch{Slice: math.MaxInt/2 + 1}},
		} {
			is(t, "rect past the slice", failure(q.ReadRect(m, cl.Layout{}, host, at, [3]int{8, 2, 1}, nil)), cl.InvalidValue)
		}
		is(t, "empty buffer", failure(r.context.NewBuffer(cl.MemReadWrite, 0, nil)), cl.InvalidBufferSize)
	})
}

func TestSubBuffer(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		at := r.info.BaseAlignment
		want := noise(3, 3*at)
		m := r.buffer(t, want)
		sub := own(t, must(m.SubBuffer(0, at, 16)))
		i := must(sub.Info())
		equal(t, "info", [...]any{i.Type, i.Parent, i.Offset, i.Size, i.Context}, [...]any{cl.MemBuffer, m, at, 16, r.context})
		same(t, "part", r.read(t, sub), want[at:at+16])
		done(r.queue.Write(sub, 0, pin(t, make([]byte, 16)), nil))
		clear(want[at : at+16])
		same(t, "parent", r.read(t, m), want)
		odd, err := m.SubBuffer(0, 1, 16)
		if own(t, odd); !r.has(anySubBufferOffset) {
			is(t, "misaligned", err, cl.MisalignedSubBufferOffset)
		}
	})
}

func copyBox(dst []byte, to cl.Layout, src []byte, from cl.Layout, size [3]int) {
	at := func(l cl.Layout, y, z int) int {
		return l.Origin[0] + (l.Origin[1]+y)*l.Pitch.Row + (l.Origin[2]+z)*l.Pitch.Slice
	}
	for z := range size[2] {
		for y := range size[1] {
			copy(dst[at(to, y, z):], src[at(from, y, z):][:size[0]])
		}
	}
}

func TestRectangles(t *testing.T) {
	a := cl.Layout{Origin: [3]int{3, 2, 1}, Pitch: cl.Pitch{Row: 16, Slice: 128}}
	b := cl.Layout{Origin: [3]int{1, 0, 2}, Pitch: cl.Pitch{Row: 10, Slice: 50}}
	size := [3]int{5, 3, 2}
	eachDevice(t, func(t *testing.T, r *rig) {
		src, want := pin(t, noise(4, 512)), noise(5, 512)
		from, written, copied, read := r.buffer(t, src), r.buffer(t, want), r.buffer(t, want), pin(t, bytes.Clone(want))
		copyBox(want, a, src, b, size)
		done(r.queue.WriteRect(written, a, src, b, size, nil))
		done(r.queue.CopyRect(copied, a, from, b, size, nil))
		done(r.queue.ReadRect(from, b, read, a, size, nil))
		same(t, "written", r.read(t, written), want)
		same(t, "copied", r.read(t, copied), want)
		same(t, "read", read, want)
	})
}

func TestHostMemoryComesBackOnDestroy(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		host := pin(t, noise(6, 4096))
		m := must(r.context.NewBuffer(cl.MemUseHostPtr, len(host), unsafe.Pointer(&host[0])))
		destroyed := make(chan struct{})
		ok(m.OnDestroy(func() { close(destroyed) }))
		same(t, "content", r.read(t, m), host)
		ok(m.Retain())
		ok(m.Release())
		select {
		case <-destroyed:
			t.Fatal("destroyed while still retained")
		default:
		}
		ok(m.Release())
		receive(t, destroyed)
	})
}

func receive[T any](t *testing.T, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(5 * time.Second):
		t.Fatal("the callback never came")
	}
	return v
}

//go:noinline
func growStack(depth int) byte {
	var pad [1024]byte
	if depth > 0 {
		pad[depth] = growStack(depth - 1)
	}
	return pad[depth/2]
}

// The arrays here would live on the stack if the calls did not make them escape,
// and the driver would then use the stack that growStack has abandoned.
func TestTransfersSurviveStackMovesAndCollections(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		var wg sync.WaitGroup
		for id := range 8 {
			m := r.buffer(t, make([]byte, 64))
			q := own(t, must(r.context.NewQueue(r.device, 0)))
			wg.Go(func() {
				var src, dst [64]byte
				copy(src[:], noise(byte(id), 64))
				gate := must(r.context.NewUserEvent())
				write := must(q.Write(m, 0, src[:], []cl.Event{gate}))
				read := must(q.Read(m, 0, dst[:], []cl.Event{write}))
				growStack(256)
				runtime.GC()
				ok(gate.SetStatus(cl.Complete))
				done(read, nil)
				done(write, nil)
				done(gate, nil)
				if src != dst {
					t.Errorf("goroutine %d read other bytes than it wrote", id)
				}
			})
		}
		wg.Wait()
	})
}
