package cl_test

import (
	"runtime/debug"
	"slices"
	"testing"

	"github.com/flowrun/flowrun/cl"
)

// hotCalls are the calls that a stream makes for each chunk.
func hotCalls(t testing.TB, r *rig) []struct {
	name string
	do   func()
} {
	q, host := r.queue, pin(t, make([]byte, 16))
	a, b := r.buffer(t, host), r.buffer(t, host)
	k := line(t, r.program, a, b, 1, 0)
	ended := own(t, must(q.Launch(k, items(4), nil)))
	ok(ended.Wait())
	t.Cleanup(func() { ok(q.Finish()) })
	return []struct {
		name string
		do   func()
	}{
		{"SetMem", func() { ok(k.SetMem(0, a)) }},
		{"Status", func() { must(ended.Status()) }},
		{"Times", func() { must(ended.Times()) }},
		{"RetainRelease", func() { ok(ended.Retain()); ok(ended.Release()) }},
		{"Flush", func() { ok(q.Flush()) }},
		{"LaunchWait", func() { done(q.Launch(k, items(4), []cl.Event{ended})) }},
		{"WriteWait", func() { done(q.Write(a, 0, host, []cl.Event{ended})) }},
		{"ReadWait", func() { done(q.Read(a, 0, host, nil)) }},
		{"CopyWait", func() { done(q.Copy(a, 0, b, 0, 16, nil)) }},
		{"FillWait", func() { done(q.Fill(a, 0, 16, []byte{1}, nil)) }},
		{"MarkerWait", func() { done(q.Marker(nil)) }},
		{"MapUnmapWait", func() {
			mapped, e, err := q.Map(a, cl.MapRead, 0, 16, nil)
			done(e, err)
			done(q.Unmap(a, mapped, nil))
		}},
	}
}

func TestHotCallsDoNotAllocate(t *testing.T) {
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("under the race detector, sync.Pool drops items on purpose")
	}
	eachDevice(t, func(t *testing.T, r *rig) {
		for _, c := range hotCalls(t, r) {
			equal(t, c.name+" allocations", testing.AllocsPerRun(50, c.do), 0)
		}
	})
}

func BenchmarkCall(b *testing.B) {
	for _, r := range rigs() {
		for _, c := range hotCalls(b, r) {
			b.Run(r.info.Name+"/"+c.name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					c.do()
				}
			})
		}
	}
}
