package cl

import "github.com/flowrun/flowrun/internal/device/clhook"

// Sampler says how a kernel reads an image.
type Sampler uintptr

// Addressing is what a read outside an image gives.
type Addressing uint32

// The addressing modes. The repeating ones need normalized coordinates.
const (
	AddressingNone        Addressing = 0x1130 + iota // undefined
	AddressingClampToEdge                            // the nearest pixel
	AddressingClamp                                  // the border colour
	AddressingRepeat
	AddressingMirroredRepeat
)

// Filter is what a read between pixels gives.
type Filter uint32

// The filters.
const (
	FilterNearest Filter = 0x1140 + iota
	FilterLinear
)

// SamplerInfo describes a sampler.
type SamplerInfo struct {
	Normalized bool       `cl:"0x1152"`
	Addressing Addressing `cl:"0x1153"`
	Filter     Filter     `cl:"0x1154"`
	Context    Context    `cl:"0x1151"`
	References int        `cl:"0x1150"`
}

// NewSampler makes a sampler. Normalized coordinates run from 0 to 1 across the
// image; others count pixels.
func (c Context) NewSampler(normalized bool, addressing Addressing, filter Filter) (Sampler, error) {
	if err := featureImages.in(c); err != nil {
		return 0, err
	}
	var flag uintptr
	if normalized {
		flag = 1
	}
	return create[Sampler](newFrame(), clhook.Sampler, clCreateSampler, uintptr(c), flag, uintptr(addressing), uintptr(filter))
}

// SetSampler sets a sampler_t argument.
func (k Kernel) SetSampler(index int, s Sampler) error { return k.setHandle(index, uintptr(s)) }

// Info describes the sampler.
func (s Sampler) Info() (SamplerInfo, error) {
	return describe[SamplerInfo](clGetSamplerInfo, uintptr(s))
}

// Retain takes one more reference.
func (s Sampler) Retain() error { return retain(clhook.Sampler, clRetainSampler, s) }

// Release gives back one reference.
func (s Sampler) Release() error { return release(clhook.Sampler, clReleaseSampler, s) }
