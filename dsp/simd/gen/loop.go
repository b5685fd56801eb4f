package main

import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	lanes  = 8
	vector = 32 // bytes
)

// slicesAt is where eight elements of each slice begin: dst, then the inputs.
type slicesAt struct {
	mem   []Mem
	index Mem // its address is the first element's index
}

func (at slicesAt) dst(half int) Mem   { return at.mem[0].Offset(half * vector) }
func (at slicesAt) in(i, half int) Mem { return at.mem[1+i].Offset(half * vector) }

// assemble writes the loops around a kernel's body: an unrolled one, one of
// eight elements, and a last turn on a copy of what is left. So every element
// meets the same instructions, and nothing outside the slices is touched.
func assemble(k kernel) {
	TEXT(k.stem()+"AVX2", 0, "func("+k.params+")")
	Pragma("noescape")
	var slices []Mem
	i, left := GP64(), Load(Param("dst").Len(), GP64())
	for _, f := range k.fields() {
		if element, ok := strings.CutPrefix(f[1], "[]"); ok {
			size := map[string]uint8{"int8": 1, "uint8": 1, "int16": 2, "float32": 4, "complex64": 8}[element]
			slices = append(slices, Mem{Base: Load(Param(f[0]).Base(), GP64()), Index: i, Scale: size})
		}
	}
	body := k.body()
	emit := func(ahead int) {
		at := slicesAt{index: Mem{Base: i, Disp: ahead}}
		for _, s := range slices {
			at.mem = append(at.mem, s.Offset(ahead*int(s.Scale)))
		}
		body(at)
	}
	loop := func(name string, unroll int) {
		step := U8(unroll * lanes)
		SUBQ(step, left)
		JL(LabelRef(name + "_end"))
		Label(name)
		for turn := range unroll {
			emit(turn * lanes)
		}
		ADDQ(step, i)
		SUBQ(step, left)
		JGE(LabelRef(name))
		Label(name + "_end")
		ADDQ(step, left)
	}
	XORQ(i, i)
	if k.unroll > 1 {
		loop("unrolled", k.unroll)
	}
	loop("single", 1)
	JZ(LabelRef("done"))
	last(slices, i, left, emit)
	Label("done")
	VZEROUPPER()
	RET()
}

// last works out the fewer than eight elements that are left, on the stack.
func last(slices []Mem, i, left reg.Register, emit func(ahead int)) {
	dst, back, zero := GP64(), GP64(), YMM()
	LEAQ(slices[0], dst)
	MOVQ(i, back)
	NEGQ(back)
	VXORPS(zero, zero, zero)
	move := func(name string, to, from reg.Register, size uint8) {
		n, value := GP64(), GP64()
		mov, part := MOVQ, reg.Register(value)
		switch size {
		case 1:
			mov, part = MOVB, value.As8()
		case 2:
			mov, part = MOVW, value.As16()
		case 4:
			mov, part = MOVL, value.As32()
		}
		MOVQ(left, n)
		Label(name)
		mov(Mem{Base: from, Index: n, Scale: size, Disp: -int(size)}, part)
		mov(part, Mem{Base: to, Index: n, Scale: size, Disp: -int(size)})
		DECQ(n)
		JNZ(LabelRef(name))
	}
	result := GP64()
	for n, s := range slices {
		room, from := AllocLocal(2*vector), GP64()
		if n == 0 {
			LEAQ(room, result)
			MOVQ(result, s.Base)
		} else {
			VMOVUPS(zero, room)
			VMOVUPS(zero, room.Offset(vector))
			LEAQ(s, from)
			LEAQ(room, s.Base)
			move(fmt.Sprint("gather", n), s.Base, from, s.Scale)
		}
		LEAQ(Mem{Base: s.Base, Index: back, Scale: s.Scale}, s.Base)
	}
	emit(0)
	move("scatter", dst, result, slices[0].Scale)
}
