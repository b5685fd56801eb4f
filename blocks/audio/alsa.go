package audio

import (
	"sync"
	"unsafe"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/device/library"
)

// From alsa/pcm.h, and Linux's errno.h.
const (
	playback    = 0
	nonBlocking = 1
	interleaved = 3

	codeAgain    = -11
	codeUnderrun = -32
)

var formats = map[flow.Type]int32{flow.I8: 0, flow.U8: 1, flow.I16: 2, flow.I32: 10, flow.F32: 14, flow.F64: 16}

type alsa struct {
	open      func(pcm *uintptr, name string, stream, mode int32) int32
	setParams func(pcm uintptr, format, access int32, channels, rate uint32, resample int32, microseconds uint32) int32
	write     func(pcm uintptr, frames unsafe.Pointer, count uintptr) int
	wait      func(pcm uintptr, milliseconds int32) int32
	recover   func(pcm uintptr, code, silent int32) int32
	nonblock  func(pcm uintptr, on int32) int32
	start     func(pcm uintptr) int32
	delay     func(pcm uintptr, frames *int) int32
	drain     func(pcm uintptr) int32
	close     func(pcm uintptr) int32
	describe  func(code int32) string
}

var load = sync.OnceValues(func() (*alsa, error) { return bind("libasound.so.2") })

func bind(name string) (*alsa, error) {
	a := &alsa{}
	lib, err := library.Open(name)
	if err == nil {
		err = lib.Bind(map[string]any{
			"snd_pcm_open": &a.open, "snd_pcm_set_params": &a.setParams, "snd_pcm_writei": &a.write,
			"snd_pcm_wait": &a.wait, "snd_pcm_recover": &a.recover, "snd_pcm_nonblock": &a.nonblock,
			"snd_pcm_start": &a.start, "snd_pcm_delay": &a.delay,
			"snd_pcm_drain": &a.drain, "snd_pcm_close": &a.close, "snd_strerror": &a.describe,
		})
	}
	if err != nil {
		return nil, &flow.Error{
			Message: "sound output needs ALSA, which cannot be loaded: " + err.Error(), Err: err,
			Hint: "on Linux, install libasound2; elsewhere, write WAV to standard output and pipe it into a player",
		}
	}
	return a, nil
}
