package convert

import (
	"fmt"
	"strings"

	"github.com/flowrun/flowrun/flow"
)

// Code returns OpenCL C statements that set y, of the element type to, from
// the variable named x, of the element type from. If from is complex, to must
// be too.
func Code(to, from flow.Type, x string) string {
	switch {
	case from.IsComplex():
		return PartCode(to, from, "y.x", x+".x") + "\n" + PartCode(to, from, "y.y", x+".y")
	case to.Elem() == flow.CU8:
		return PartCode(to, from, "y.x", x) + "\ny.y = 128;"
	case to.IsComplex():
		return PartCode(to, from, "y.x", x) + "\ny.y = 0;"
	}
	return PartCode(to, from, "y", x)
}

// Rounding x·127.5 + 127.5 to even is flooring the product and adding 128, as
// only 0 gives a tie within range. The remainder tells where the product was
// itself rounded up. A float64 sum would hide 2^-47, so this does too.
const floatToCU8 = `{
	float whole = floor(fma($x, 127.5f, 0x1p-47f));
	whole -= fma($x, 127.5f, -whole) < -0x1p-47f ? 1.0f : 0.0f;
	$y = isnan($x) ? 0 : convert_uchar_sat(whole + 128.0f);
}`

// The reciprocal of 127.5 in two parts gives the correctly rounded quotient,
// which OpenCL does not promise of a division.
const cu8ToFloat = `$y = fma($x - 127.5f, 0x1.010102p-7f, ($x - 127.5f) * -0x1.fdfdfep-32f);`

// PartCode is Code for one real or imaginary part, and sets the variable y.
func PartCode(to, from flow.Type, y, x string) string {
	d, s := describe(to), describe(from)
	centred := fmt.Sprintf("as_%s((%s)($x ^ %s))", s.signed, s.name, s.zero)
	var code string
	switch {
	case to.Part() == from.Part() || to.IsFloat() && from.IsFloat():
		code = "$y = $x;"
	case to.Part() == flow.F32 && from.Elem() == flow.CU8:
		code = cu8ToFloat
	case to.Part() == flow.F64 && from.Elem() == flow.CU8:
		code = "$y = ($x - 127.5) / 127.5;"
	case from.Part() == flow.F32 && to.Elem() == flow.CU8:
		code = floatToCU8
	case from.Part() == flow.F64 && to.Elem() == flow.CU8:
		code = "$y = isnan($x) ? 0 : convert_uchar_sat(rint(fma($x, 127.5, 127.5)));"
	case to.IsFloat():
		code = fmt.Sprintf("$y = (%s)%s * 0x1p-%df;", d.name, centred, s.bits-1)
	case from.IsFloat():
		// The ends are tested here, as drivers differ on the edges of _sat.
		code = fmt.Sprintf(`{
	%[1]s whole = rint($x * 0x1p%[2]df);
	%[3]s level = whole >= 0x1p%[2]df ? %[5]d : (%[3]s)fmax(whole, -0x1p%[2]d%[6]s);
	$y = isnan(whole) ? 0 : level ^ %[4]s;
}`, s.name, d.bits-1, d.signed, d.zero, uint64(1)<<(d.bits-1)-1, map[flow.Type]string{flow.F32: "f"}[from.Part()])
	case d.bits < s.bits:
		code = fmt.Sprintf("$y = (%s >> %d) ^ %s;", centred, s.bits-d.bits, d.zero)
	default:
		code = fmt.Sprintf("$y = ((u%s)%s << %d) ^ %s;", d.signed, centred, d.bits-s.bits, d.zero)
	}
	return strings.NewReplacer("$x", x, "$y", y).Replace(code)
}

// scalar is a type's part in OpenCL C.
type scalar struct {
	name, signed string
	zero         string // an integer's zero level
	bits         int
}

func describe(t flow.Type) scalar {
	s := scalar{name: t.Part().OpenCL(), zero: "0", bits: 8 * t.Part().Size()}
	var unsigned bool
	if s.signed, unsigned = strings.CutPrefix(s.name, "u"); unsigned {
		s.zero = fmt.Sprintf("%#xu", uint64(1)<<(s.bits-1))
	}
	return s
}
