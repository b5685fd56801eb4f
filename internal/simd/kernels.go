package simd

// Add runs addGo.
func Add(dst, a, b []float32) { addGo(dst, a[:len(dst)], b[:len(dst)]) }

// Subtract runs subtractGo.
func Subtract(dst, a, b []float32) { subtractGo(dst, a[:len(dst)], b[:len(dst)]) }

// Multiply runs multiplyGo.
func Multiply(dst, a, b []float32) { multiplyGo(dst, a[:len(dst)], b[:len(dst)]) }

// Divide runs divideGo.
func Divide(dst, a, b []float32) { divideGo(dst, a[:len(dst)], b[:len(dst)]) }

// MultiplyComplex runs multiplyComplexGo.
func MultiplyComplex(dst, a, b []complex64) { multiplyComplexGo(dst, a[:len(dst)], b[:len(dst)]) }

// Scale runs scaleGo.
func Scale(dst, src []float32, k float32) { scaleGo(dst, src[:len(dst)], k) }

// ScaleComplex runs scaleComplexGo.
func ScaleComplex(dst, src []complex64, k complex64) { scaleComplexGo(dst, src[:len(dst)], k) }

// multiplyScaled runs multiplyScaledGo.
func multiplyScaled(dst, a, b []complex64, k complex64) { multiplyScaledGo(dst, a[:len(dst)], b[:len(dst)], k) }

// Offset runs offsetGo.
func Offset(dst, src []float32, k float32) { offsetGo(dst, src[:len(dst)], k) }

// OffsetComplex runs offsetComplexGo.
func OffsetComplex(dst, src []complex64, k complex64) { offsetComplexGo(dst, src[:len(dst)], k) }

// Conjugate runs conjugateGo.
func Conjugate(dst, src []complex64) { conjugateGo(dst, src[:len(dst)]) }

// Clamp runs clampGo.
func Clamp(dst, src []float32, low, high float32) { clampGo(dst, src[:len(dst)], low, high) }

// Threshold runs thresholdGo.
func Threshold(dst, src []float32, level float32) { thresholdGo(dst, src[:len(dst)], level) }

// Real runs realGo.
func Real(dst []float32, src []complex64) { realGo(dst, src[:len(dst)]) }

// Imag runs imagGo.
func Imag(dst []float32, src []complex64) { imagGo(dst, src[:len(dst)]) }

// Complex runs complexGo.
func Complex(dst []complex64, re, im []float32) { complexGo(dst, re[:len(dst)], im[:len(dst)]) }

// Power runs powerGo.
func Power(dst []float32, src []complex64) { powerGo(dst, src[:len(dst)]) }

// Magnitude runs magnitudeGo.
func Magnitude(dst []float32, src []complex64) { magnitudeGo(dst, src[:len(dst)]) }

// Phase runs phaseGo.
func Phase(dst []float32, src []complex64) { phaseGo(dst, src[:len(dst)]) }

// phaseDifference runs phaseDifferenceGo.
func phaseDifference(dst []float32, a, b []complex64, gain float32) { phaseDifferenceGo(dst, a[:len(dst)], b[:len(dst)], gain) }

// Log runs logGo.
func Log(dst, src []float32, k float32) { logGo(dst, src[:len(dst)], k) }

// FromCU8 runs fromCU8Go.
func FromCU8(dst []float32, src []uint8) { fromCU8Go(dst, src[:len(dst)]) }

// FromI8 runs fromI8Go.
func FromI8(dst []float32, src []int8) { fromI8Go(dst, src[:len(dst)]) }

// FromI16 runs fromI16Go.
func FromI16(dst []float32, src []int16) { fromI16Go(dst, src[:len(dst)]) }

// ToCU8 runs toCU8Go.
func ToCU8(dst []uint8, src []float32) { toCU8Go(dst, src[:len(dst)]) }

// ToI8 runs toI8Go.
func ToI8(dst []int8, src []float32) { toI8Go(dst, src[:len(dst)]) }

// ToI16 runs toI16Go.
func ToI16(dst []int16, src []float32) { toI16Go(dst, src[:len(dst)]) }

// Noise runs noiseGo.
func Noise(dst []complex64, first uint64, seed uint32, rms float32) { noiseGo(dst, first, seed, rms) }

// DivideComplex runs divideComplexGo.
func DivideComplex(dst, a, b []complex64) { divideComplexGo(dst, a, b) }

// Abs runs absGo.
func Abs(dst, src []float32) { absGo(dst, src) }
