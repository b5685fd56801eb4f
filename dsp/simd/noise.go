package simd

import "math"

// Philox2x32-10, of Salmon and others, "Parallel random numbers: as easy as
// 1, 2, 3" (2011). The assembly and signal.NoiseCode repeat it.
const (
	philoxRounds     = 10
	philoxMultiplier = 0xD256D193
	philoxKeyStep    = 0x9E3779B9
)

func philox(counter uint64, key uint32) (a, b uint32) {
	a, b = uint32(counter), uint32(counter>>32)
	for range philoxRounds {
		p := uint64(a) * philoxMultiplier
		a, b = uint32(p>>32)^key^b, uint32(p)
		key += philoxKeyStep
	}
	return a, b
}

// noiseGo is the Box-Muller transform: the radius is sqrt(−ln u), for u in
// (0, 1], and the angle is uniform.
func noiseGo(dst []complex64, first uint64, seed uint32, rms float32) {
	for i := range dst {
		a, b := philox(first+uint64(i), seed)
		radius := float64(rms) * math.Sqrt(-math.Log(float64(float32(a>>1|1))*0x1p-31))
		z := Phasor(uint64(b) << 32)
		dst[i] = complex(float32(radius*real(z)), float32(radius*imag(z)))
	}
}
