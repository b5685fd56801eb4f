// Command gen writes the AVX2 and FMA assembly of package fft. It is a module
// of its own, so that users of flowrun do not depend on avo.
package main

import (
	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	vectorBytes = 32
	swapParts   = operand.U8(0xb1) // for VPERMILPS: re and im change places
)

type vector = reg.VecVirtual

func main() {
	b.ConstraintExpr("!noasm")
	for _, radix := range []int{2, 3, 4, 5, 7, 8} {
		widePass(radix, true)
		widePass(radix, false)
	}
	firstPass()
	eight()
	fold()
	b.Generate()
}

func param(name string) reg.Register { return b.Load(b.Param(name), b.GP64()) }

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func clone(r reg.Register) reg.Register {
	c := b.GP64()
	b.MOVQ(r, c)
	return c
}

// op returns a new vector that holds the result of an instruction.
func op(instruction func(...operand.Op), inputs ...operand.Op) vector {
	v := b.YMM()
	instruction(append(inputs, v)...)
	return v
}

func load(m operand.Mem) vector { return op(b.VMOVUPS, m) }
func add(x, y vector) vector    { return op(b.VADDPS, y, x) }
func sub(x, y vector) vector    { return op(b.VSUBPS, y, x) }
func swap(x vector) vector      { return op(b.VPERMILPS, swapParts, x) }

// halves returns a 128-bit half of x and one of y, as VPERM2F128 chooses them.
func halves(choice uint8, x, y vector) vector {
	v := b.YMM()
	b.VPERM2F128(operand.U8(choice), y, x, v)
	return v
}

// multiply returns the complex product of x, which it overwrites, and a factor
// whose parts are each in both places of an element.
func multiply(x, re, im vector) vector {
	b.VFMADDSUB213PS(op(b.VMULPS, im, swap(x)), re, x)
	return x
}

// streams addresses up to eight places that are an equal distance apart.
type streams struct {
	bases        []reg.Register // of every fourth
	apart, three reg.Register
}

func newStreams(count int, apart reg.Register) *streams {
	s := &streams{apart: apart}
	if count > 3 {
		s.three = b.GP64()
		b.LEAQ(operand.Mem{Base: apart, Index: apart, Scale: 2}, s.three)
	}
	for range (count + 3) / 4 {
		s.bases = append(s.bases, b.GP64())
	}
	return s
}

func (s *streams) start(from reg.Register) {
	b.MOVQ(from, s.bases[0])
	if len(s.bases) > 1 {
		b.LEAQ(operand.Mem{Base: from, Index: s.apart, Scale: 4}, s.bases[1])
	}
}

func (s *streams) advance(by operand.Op) {
	for _, base := range s.bases {
		b.ADDQ(by, base)
	}
}

func (s *streams) at(k int) operand.Mem {
	m := operand.Mem{Base: s.bases[k/4]}
	switch k % 4 {
	case 1, 2:
		m.Index, m.Scale = s.apart, uint8(k%4)
	case 3:
		m.Index, m.Scale = s.three, 1
	}
	return m
}

// cover runs body for byte offsets 0, step… with the last moved back so that
// it ends at size, which is at least step.
func cover(name string, size reg.Register, step int, body func(offset reg.Register)) {
	offset, last := b.GP64(), b.GP64()
	b.XORQ(offset, offset)
	b.LEAQ(at(size, -step), last)
	b.Label(name)
	b.CMPQ(offset, last)
	b.CMOVQGT(last, offset)
	body(offset)
	b.ADDQ(operand.U8(step), offset)
	b.CMPQ(offset, size)
	b.JLT(operand.LabelRef(name))
}

// repeat runs body as often as count says, at least once, and uses count up.
func repeat(name string, count operand.Op, body func()) {
	b.Label(name)
	body()
	b.DECQ(count)
	b.JNZ(operand.LabelRef(name))
}

func finish() {
	b.VZEROUPPER()
	b.RET()
}
