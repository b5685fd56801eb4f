package program

import (
	"sync"

	"github.com/flowrun/flowrun/internal/device/library"
)

// mallocTrim is glibc's, or nil where the C library is another.
var mallocTrim = sync.OnceValue(func() (trim func(pad uintptr) int32) {
	if libc, err := library.Open("libc.so.6"); err == nil && libc.Bind(map[string]any{"malloc_trim": &trim}) == nil {
		return trim
	}
	return nil
})

// trimHeap gives the system what a compiler has freed. glibc keeps that for the
// thread that used it, and a goroutine compiles on any thread, so a run whose
// kernels are edited would grow with each edit until every thread had some.
func trimHeap() {
	if trim := mallocTrim(); trim != nil {
		trim(0)
	}
}
