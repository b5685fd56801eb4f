package main

import (
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

const (
	lanes  = 8
	vector = 32 // bytes
)

// slicesAt is where eight elements of each slice begin: dst, then the inputs.
type slicesAt struct {
	mem     []Mem
	index   Mem // its address is the first element's index
	clipped ymm // a count for each lane, in a kernel that clips
}

func (at slicesAt) dst(half int) Mem   { return at.mem[0].Offset(half * vector) }
func (at slicesAt) in(i, half int) Mem { return at.mem[1+i].Offset(half * vector) }

// assemble writes the loops around a kernel's body: an unrolled one, and one of
// eight elements. They leave alone the fewer than eight that are then left.
func assemble(k kernel) {
	TEXT(k.stem()+"AVX2", 0, "func("+k.params+")"+k.result())
	Pragma("noescape")
	var slices []Mem
	i, left := GP64(), Load(Param("dst").Len(), GP64())
	for _, f := range k.fields() {
		if element, ok := strings.CutPrefix(f[1], "[]"); ok {
			size := map[string]uint8{"int8": 1, "uint8": 1, "int16": 2, "float32": 4, "complex64": 8}[element]
			slices = append(slices, Mem{Base: Load(Param(f[0]).Base(), GP64()), Index: i, Scale: size})
		}
	}
	body, clipped := k.body(), YMM()
	if k.clips() {
		VPXOR(clipped, clipped, clipped)
	}
	loop := func(name string, unroll int) {
		step := U8(unroll * lanes)
		SUBQ(step, left)
		JL(LabelRef(name + "_end"))
		Label(name)
		for turn := range unroll {
			at := slicesAt{index: Mem{Base: i, Disp: turn * lanes}, clipped: clipped}
			for _, s := range slices {
				at.mem = append(at.mem, s.Offset(turn*lanes*int(s.Scale)))
			}
			body(at)
		}
		ADDQ(step, i)
		SUBQ(step, left)
		JGE(LabelRef(name))
		Label(name + "_end")
	}
	XORQ(i, i)
	if k.unroll > 1 {
		loop("unrolled", k.unroll)
		ADDQ(U8(k.unroll*lanes), left)
	}
	loop("single", 1)
	if k.clips() {
		Store(total(clipped), Return("clipped"))
	}
	VZEROUPPER()
	RET()
}
