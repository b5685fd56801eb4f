// Command gen writes the AVX2 and FMA assembly of package fir. It is a module
// of its own, so that users of flowrun do not depend on avo.
package main

import (
	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const vectorBytes = 32

type (
	vector   = reg.VecVirtual
	register = reg.Register
)

func main() {
	b.ConstraintExpr("!noasm")
	slide()
	for i, name := range []string{"Real", "Complex"} {
		dot("dot"+name, i+1)
		blend("blend"+name, i+1)
	}
	b.Generate()
}

func param(name string) register { return b.Load(b.Param(name), b.GP64()) }

func at(base register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func scaled(base, index register, scale uint8) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: scale}
}

// word and vec return a new register that holds an instruction's result.
func word(instruction func(from, to operand.Op), from operand.Op) register {
	r := b.GP64()
	instruction(from, r)
	return r
}

func vec(instruction func(...operand.Op), inputs ...operand.Op) vector {
	v := b.YMM()
	instruction(append(inputs, v)...)
	return v
}

func zeros(n int) []vector {
	list := make([]vector, n)
	for i := range list {
		list[i] = b.YMM()
		b.VXORPS(list[i], list[i], list[i])
	}
	return list
}

// times runs body as often as count says, which may be never, and uses count up.
func times(name string, count register, body func()) {
	b.TESTQ(count, count)
	b.JZ(operand.LabelRef(name + "_done"))
	b.Label(name)
	body()
	b.DECQ(count)
	b.JNZ(operand.LabelRef(name))
	b.Label(name + "_done")
}

// blocks runs body for outputs 0, size… of n, which is at least size. The last
// block is moved back to end at n, so that there is no slower tail.
func blocks(n register, size int, body func(first register)) {
	first := b.GP64()
	b.XORQ(first, first)
	b.SUBQ(operand.U8(size), n)
	b.Label("block")
	b.CMPQ(first, n)
	b.CMOVQGT(n, first)
	body(first)
	b.CMPQ(first, n)
	b.LEAQ(at(first, size), first)
	b.JLT(operand.LabelRef("block"))
	b.VZEROUPPER()
	b.RET()
}
