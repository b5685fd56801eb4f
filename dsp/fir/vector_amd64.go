//go:build !noasm

package fir

import "golang.org/x/sys/cpu"

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg fir

func haveVectors() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA }
