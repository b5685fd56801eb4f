package convert

import (
	"testing"

	"github.com/flowrun/flowrun/flow"
)

// BenchmarkClipped sets the count beside the conversion that it goes with.
func BenchmarkClipped(b *testing.B) {
	src, dst := make([]byte, 4*8192), make([]byte, 2*8192)
	run, _ := Host(flow.I16, flow.F32)
	for name, work := range map[string]func(){
		"convert": func() { run(dst, src) }, "count": func() { Clipped(flow.I16, flow.F32, src) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.SetBytes(int64(len(src))); b.Loop(); {
				work()
			}
		})
	}
}
