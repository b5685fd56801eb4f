package stream

import (
	"math"

	"github.com/flowrun/flowrun/dsp/convert"
	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
)

// piece is how many elements are made at a time where they take a second
// pass, so that it finds them in the first-level cache.
const piece = 1024

type scratch struct {
	working [piece]complex128 // elements of any working type
	pairs   [piece]complex64  // the complex signal behind a real one
}

// Work fills the room.
func (b *SignalSource) Work(env *flow.Env) error {
	dst, first := b.Out.Bytes(), b.Out.Index()*uint64(b.format.Len())
	size := b.format.Elem().Size()
	if b.scratch == nil {
		b.scratch = new(scratch)
	}
	if b.Wave == "constant" {
		countClipped(env, b.render(dst[:size], first)*uint64(len(dst)/size))
		for done := size; done < len(dst); {
			done += copy(dst[done:], dst[:min(done, piece*size)])
		}
		return nil
	}
	for len(dst) > 0 {
		n := min(len(dst)/size, piece-int(first%piece))
		countClipped(env, b.render(dst[:n*size], first))
		dst, first = dst[n*size:], first+uint64(n)
	}
	return nil
}

func countClipped(env *flow.Env, n uint64) {
	if n > 0 {
		env.Count(flow.CountClipped, n)
	}
}

// render makes at most a piece of elements, from the index first on.
func (b *SignalSource) render(dst []byte, first uint64) (clipped uint64) {
	if b.working == b.format.Elem() {
		b.generate(dst, first)
		return 0
	}
	working := flow.Cast[byte](b.scratch.working[:])[:len(dst)/b.format.Elem().Size()*b.working.Size()]
	b.generate(working, first)
	return b.convert(dst, working)
}

// generate is render in the working type.
func (b *SignalSource) generate(dst []byte, first uint64) {
	amplitude, pairs := complex(b.Amplitude, 0), b.scratch.pairs[:]
	switch n := len(dst) / b.working.Size(); {
	case b.Wave == "counter":
		b.count(dst, first)
	case b.Wave == "tone" && b.working == flow.CF32:
		b.oscillator.Tone(flow.Cast[complex64](dst), first, amplitude)
	case b.Wave == "tone" && b.working == flow.F32:
		b.oscillator.Tone(pairs[:n], first, amplitude)
		simd.Real(flow.Cast[float32](dst), pairs)
	case b.Wave == "noise" && b.working == flow.CF32:
		simd.Noise(flow.Cast[complex64](dst), first, b.Seed, float32(b.Amplitude))
	case b.Wave == "noise":
		// Each complex value gives two real ones, which are independent.
		simd.Noise(pairs[:n/2+1], first/2, b.Seed, float32(math.Sqrt2*b.Amplitude))
		copy(flow.Cast[float32](dst), flow.Cast[float32](pairs)[first%2:])
	case b.working.Part() == flow.F32:
		periodic(b, flow.Cast[float32](dst), first)
	default:
		periodic(b, flow.Cast[float64](dst), first)
	}
}

const quarterTurn = 1 << 62

// periodic writes the real parts, and as imaginary parts the same wave a
// quarter of a turn behind.
func periodic[T convert.Float](b *SignalSource, dst []T, first uint64) {
	phase, parts := b.oscillator.Phase(first), b.working.Size()/b.working.Part().Size()
	switch b.Wave {
	case "constant":
		clear(dst)
		dst[0] = T(b.Amplitude)
	case "tone":
		for i := 0; i < len(dst); i, phase = i+parts, phase+b.step {
			z := simd.Phasor(phase)
			dst[i+parts-1] = T(b.Amplitude * imag(z))
			dst[i] = T(b.Amplitude * real(z))
		}
	default:
		for part := range parts {
			shape(b.Wave, dst[part:], parts, phase-uint64(part)*quarterTurn, b.step, T(b.Amplitude))
		}
	}
}

// shape sets every stride-th value. A phase less half a turn, read as signed,
// is a ramp from −2^63 to 2^63.
func shape[T convert.Float](wave string, dst []T, stride int, phase, step uint64, amplitude T) {
	switch wave {
	case "square":
		for i := 0; i < len(dst); i, phase = i+stride, phase+step {
			dst[i] = amplitude * T(int64(phase)>>63|1)
		}
	case "sawtooth":
		for i := 0; i < len(dst); i, phase = i+stride, phase+step {
			dst[i] = amplitude * (T(int64(phase^1<<63)) * 0x1p-63)
		}
	default:
		for i := 0; i < len(dst); i, phase = i+stride, phase+step {
			folded := int64(phase) ^ int64(phase)>>63
			dst[i] = amplitude * (T(folded-quarterTurn) * 0x1p-62)
		}
	}
}

// count writes each element's index, which wraps in an integer type. An
// imaginary part is 0.
func (b *SignalSource) count(dst []byte, first uint64) {
	stride := 1
	if b.format.IsComplex() {
		stride = 2
		clear(dst)
	}
	switch part := b.format.Part(); {
	case part == flow.F32:
		countAs[float32](dst, stride, first)
	case part == flow.F64:
		countAs[float64](dst, stride, first)
	case part.Size() == 1:
		countAs[uint8](dst, stride, first)
	case part.Size() == 2:
		countAs[uint16](dst, stride, first)
	case part.Size() == 4:
		countAs[uint32](dst, stride, first)
	default:
		countAs[uint64](dst, stride, first)
	}
}

func countAs[T convert.Integer | convert.Float](bytes []byte, stride int, first uint64) {
	dst := flow.Cast[T](bytes)
	for i, n := 0, int64(first); i < len(dst); i, n = i+stride, n+1 {
		dst[i] = T(n)
	}
}
