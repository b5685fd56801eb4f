// Package fft is the discrete Fourier transform of complex64 frames, for any
// size. A [Transform] runs on a stream, on the host or as a stage on a device,
// and may window, overlap or fold its frames. A [Plan] is its bare core on the host:
//
//	plan := fft.New(1024)
//	scratch := plan.NewScratch() // one for each goroutine
//	plan.Forward(dst, src, scratch)
//
// A size with only small prime factors is a series of Stockham passes, which
// need no reordering. Any other is a convolution, by Bluestein's method.
// Powers of two are the fastest. The passes and fold have AVX2 and FMA
// assembly, chosen at run time, and plain Go twins for other processors and
// the noasm build tag.
package fft
