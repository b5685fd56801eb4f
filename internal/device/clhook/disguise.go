package clhook

import "sync/atomic"

var disguise atomic.Pointer[func(info any)]

// Disguise has f alter each description of a device until restore is called,
// so that a CPU can stand in for a GPU, or for a smaller device.
func Disguise[Info any](f func(*Info)) (restore func()) {
	alter := func(info any) { f(info.(*Info)) }
	disguise.Store(&alter)
	return func() { disguise.Store(nil) }
}

// Described is given a pointer to each description of a device.
func Described(info any) {
	if f := disguise.Load(); f != nil {
		(*f)(info)
	}
}
