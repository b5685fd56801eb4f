//go:build !noasm

package fft

import "golang.org/x/sys/cpu"

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg fft

func haveVectors() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA }

// vectorPass returns the assembly for a pass, or nil if none fits.
func vectorPass(radix, rows, stride int) assembly {
	switch {
	case stride%4 == 0 && rows == 1:
		return [...]assembly{2: lastPass2, 3: lastPass3, 4: lastPass4, 5: lastPass5, 7: lastPass7, 8: lastPass8}[radix]
	case stride%4 == 0:
		return [...]assembly{2: pass2, 3: pass3, 4: pass4, 5: pass5, 7: pass7, 8: pass8}[radix]
	case stride == 1 && radix == 4 && rows >= 4:
		return firstPass4
	case stride == 1 && radix == 8 && rows == 1:
		return whole8
	}
	return nil
}
