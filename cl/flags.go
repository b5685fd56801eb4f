package cl

import (
	"fmt"
	"slices"
	"strings"
)

// bitNames names the bits of a bit field, lowest first.
type bitNames []string

func (names bitNames) format(bits uint64) string {
	var set []string
	for i := range 64 {
		switch {
		case bits&(1<<i) == 0:
		case i < len(names):
			set = append(set, names[i])
		default:
			set = append(set, fmt.Sprintf("bit%d", i))
		}
	}
	return strings.Join(set, " ")
}

func (names bitNames) parse(text []byte, bits *uint64) error {
	*bits = 0
	for word := range strings.FieldsSeq(string(text)) {
		i := slices.Index(names, word)
		if i < 0 {
			if _, err := fmt.Sscanf(word, "bit%d", &i); err != nil || i < 0 || i > 63 {
				return fmt.Errorf("%q is not one of %s", word, strings.Join(names, ", "))
			}
		}
		*bits |= 1 << i
	}
	return nil
}

// DeviceType is the kind of a device, as bits.
type DeviceType uint64

// The kinds of device.
const (
	DeviceDefault DeviceType = 1 << iota
	DeviceCPU
	DeviceGPU
	DeviceAccelerator
	DeviceCustom
)

var deviceTypeNames = bitNames{"default", "cpu", "gpu", "accelerator", "custom"}

// String names the bits that are set, parted by spaces.
func (b DeviceType) String() string { return deviceTypeNames.format(uint64(b)) }

// MarshalText returns the same as String.
func (b DeviceType) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (b *DeviceType) UnmarshalText(text []byte) error {
	return deviceTypeNames.parse(text, (*uint64)(b))
}

// FPConfig is what a device can do in one floating-point precision.
// Zero means that it lacks the precision.
type FPConfig uint64

// The floating-point capabilities.
const (
	FPDenorm FPConfig = 1 << iota
	FPInfNaN
	FPRoundToNearest
	FPRoundToZero
	FPRoundToInf
	FPFMA
	FPSoftFloat
	FPCorrectlyRoundedDivideSqrt
)

var fpNames = bitNames{
	"denorm", "inf_nan", "round_to_nearest", "round_to_zero", "round_to_inf", "fma",
	"soft_float", "correctly_rounded_divide_sqrt",
}

// String names the bits that are set, parted by spaces.
func (b FPConfig) String() string { return fpNames.format(uint64(b)) }

// MarshalText returns the same as String.
func (b FPConfig) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (b *FPConfig) UnmarshalText(text []byte) error { return fpNames.parse(text, (*uint64)(b)) }

// SVMCapabilities is the kinds of shared virtual memory that a device offers.
type SVMCapabilities uint64

// The kinds of shared virtual memory.
const (
	SVMCoarseGrainBuffer SVMCapabilities = 1 << iota
	SVMFineGrainBuffer
	SVMFineGrainSystem
	SVMAtomics
)

var svmNames = bitNames{"coarse_grain_buffer", "fine_grain_buffer", "fine_grain_system", "atomics"}

// String names the bits that are set, parted by spaces.
func (b SVMCapabilities) String() string { return svmNames.format(uint64(b)) }

// MarshalText returns the same as String.
func (b SVMCapabilities) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (b *SVMCapabilities) UnmarshalText(text []byte) error { return svmNames.parse(text, (*uint64)(b)) }

// QueueFlags is the properties of a queue.
type QueueFlags uint64

// The properties of a queue. Without them it runs commands in order and times none.
const (
	QueueOutOfOrder QueueFlags = 1 << iota
	QueueProfiling
)

var queueNames = bitNames{"out_of_order", "profiling"}

// String names the bits that are set, parted by spaces.
func (b QueueFlags) String() string { return queueNames.format(uint64(b)) }

// MarshalText returns the same as String.
func (b QueueFlags) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (b *QueueFlags) UnmarshalText(text []byte) error { return queueNames.parse(text, (*uint64)(b)) }
