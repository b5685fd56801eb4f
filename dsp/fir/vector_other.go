//go:build !amd64 || noasm

package fir

const noAssembly = "fir: there is no assembly"

func haveVectors() bool { return false }

func slideVectors(*float32, int, *float32, *uint32, *[4]int)            { panic(noAssembly) }
func dotReal(*float32, int, *float32, int, *float32, int, *[8]int32)    { panic(noAssembly) }
func dotComplex(*float32, int, *float32, int, *float32, int, *[8]int32) { panic(noAssembly) }
func blendReal(*float32, int, *float32, *float32, int, *uint32)         { panic(noAssembly) }
func blendComplex(*float32, int, *float32, *float32, int, *uint32)      { panic(noAssembly) }
