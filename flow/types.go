package flow

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/flowrun/flowrun/internal/diag/limits"
	"github.com/flowrun/flowrun/internal/diag/suggest"
)

// Type is the type of a stream's items: one of the constants below, or a
// fixed-length vector of one. The zero Type is unknown, or on a port, any.
type Type uint64

// The element types. A complex one is a real part and then an imaginary part.
const (
	F32 Type = iota + 1
	F64
	I8
	U8
	I16
	U16
	I32
	U32
	I64
	U64
	CF32
	CF64
	CU8
	CI8
	CI16
	CI32
)

// Element is the Go form of each element type.
type Element interface {
	float32 | float64 | int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 |
		complex64 | complex128 | [2]uint8 | [2]int8 | [2]int16 | [2]int32
}

const lengthShift = 8 // a Type is its vector length above its element

var elements = [...]struct {
	name, opencl string
	size         int
	part         Type
}{
	0:   {name: "any"},
	F32: {"f32", "float", 4, F32}, F64: {"f64", "double", 8, F64},
	I8: {"i8", "char", 1, I8}, U8: {"u8", "uchar", 1, U8},
	I16: {"i16", "short", 2, I16}, U16: {"u16", "ushort", 2, U16},
	I32: {"i32", "int", 4, I32}, U32: {"u32", "uint", 4, U32},
	I64: {"i64", "long", 8, I64}, U64: {"u64", "ulong", 8, U64},
	CF32: {"cf32", "float2", 8, F32}, CF64: {"cf64", "double2", 16, F64},
	CU8: {"cu8", "uchar2", 2, U8}, CI8: {"ci8", "char2", 2, I8},
	CI16: {"ci16", "short2", 4, I16}, CI32: {"ci32", "int2", 8, I32},
}

// TypeOf returns the Type whose Go form is T.
func TypeOf[T Element]() Type {
	for i, zero := range []any{
		float32(0), float64(0), int8(0), uint8(0), int16(0), uint16(0), int32(0), uint32(0), int64(0), uint64(0),
		complex64(0), complex128(0), [2]uint8{}, [2]int8{}, [2]int16{}, [2]int32{},
	} {
		if _, ok := zero.(T); ok {
			return F32 + Type(i)
		}
	}
	panic("flow: an Element has no Type")
}

// Vector returns the type of n elements of t. A vector of one is the element.
func (t Type) Vector(n int) Type {
	if n <= 1 {
		return t.Elem()
	}
	return t.Elem() | Type(n)<<lengthShift
}

// Elem returns a vector's element type, and any other type itself.
func (t Type) Elem() Type { return t & (1<<lengthShift - 1) }

// Len returns the number of elements in an item.
func (t Type) Len() int { return max(1, int(t>>lengthShift)) }

// Size returns the bytes in an item.
func (t Type) Size() int { return elements[t.Elem()].size * t.Len() }

// Part returns the real type that the elements are made of: F32 for CF32.
func (t Type) Part() Type { return elements[t.Elem()].part }

// IsComplex reports whether the elements are complex.
func (t Type) IsComplex() bool { return t.Part() != t.Elem() }

// IsFloat reports whether the elements are floating-point, real or complex.
func (t Type) IsFloat() bool { return t.Part() == F32 || t.Part() == F64 }

// OpenCL returns the element's name in OpenCL C: float2 for CF32.
func (t Type) OpenCL() string { return elements[t.Elem()].opencl }

// String returns a name such as cf32 or f32[1024].
func (t Type) String() string {
	if t.Len() > 1 {
		return fmt.Sprintf("%s[%d]", t.Elem(), t.Len())
	}
	return elements[t.Elem()].name
}

// MarshalText returns the type's name.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// ParamType names the kind of value in a block's description.
func (Type) ParamType() string { return "item type" }

var (
	typePattern = regexp.MustCompile(`^(\w+?)(?:_le)?\s*(?:\[\s*(\d+)\s*\])?$`)
	// Other programs' names: SoapySDR's, UHD's, SigMF's and NumPy's.
	typeSpellings = map[string]Type{
		"cs8": CI8, "cs16": CI16, "cs32": CI32, "sc8": CI8, "sc16": CI16, "sc32": CI32, "fc32": CF32, "fc64": CF64,
		"s8": I8, "s16": I16, "s32": I32, "s64": I64,
		"rf32": F32, "rf64": F64, "ri8": I8, "ru8": U8, "ri16": I16, "ru16": U16, "ri32": I32, "ru32": U32,
		"float32": F32, "float64": F64, "complex64": CF32, "complex128": CF64,
		"int8": I8, "uint8": U8, "int16": I16, "uint16": U16, "int32": I32, "uint32": U32, "int64": I64, "uint64": U64,
	}
)

// UnmarshalText reads a type's name in any letter case, or another accepted
// spelling such as cs16, fc32 or cf32_le. "auto" is the zero Type, by which a
// topology's variable can leave a format unstated.
func (t *Type) UnmarshalText(text []byte) error {
	name, length := strings.ToLower(strings.TrimSpace(string(text))), ""
	if name == "auto" {
		*t = 0
		return nil
	}
	if m := typePattern.FindStringSubmatch(name); m != nil {
		name, length = m[1], m[2]
	}
	found := typeSpellings[name]
	var names []string
	for e := F32; e <= CI32; e++ {
		names = append(names, e.String())
		if name == e.String() {
			found = e
		}
	}
	if found == 0 {
		return fmt.Errorf("unknown item type %q; %s", text, suggest.Name(name, "types", names))
	}
	if length != "" {
		n, err := strconv.Atoi(length)
		if err != nil || n < 1 || n > limits.VectorLength {
			return fmt.Errorf("%q: a vector has 1 to %d elements", text, limits.VectorLength)
		}
		found = found.Vector(n)
	}
	*t = found
	return nil
}
