//go:build !amd64 || noasm

package fft

func haveVectors() bool { return false }

func vectorPass(_, _, _ int) assembly { return nil }

func foldFour(_, _, _ *complex64, _, _, _, _ int) { panic("fft: there is no assembly") }
