package opencl

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
)

// imageShape describes an image, whose channels are floats.
type imageShape struct {
	extent
	channels int
}

// imageBytes takes a list for each dimension, slices outermost, and then for
// each pixel a number or a list of its channels.
func imageBytes(dims int, value any) (p imageShape, data []byte, err error) {
	lengths := make([]int, dims+1) // the last is that of a pixel
	var walk func(value any, depth int) error
	walk = func(value any, depth int) (err error) {
		v := reflect.ValueOf(value)
		if depth == dims && !isList(v) {
			v = reflect.ValueOf([]any{value})
		}
		switch {
		case depth > dims:
			data, err = appendNumber(data, flow.F32, value)
			return err
		case !isList(v) || v.Len() == 0:
			return fmt.Errorf("it takes lists of pixels, %d deep", dims)
		case lengths[depth] != 0 && lengths[depth] != v.Len():
			return fmt.Errorf("one of its lists has %d values, and another %d", lengths[depth], v.Len())
		}
		lengths[depth] = v.Len()
		for i := 0; i < v.Len() && err == nil; i++ {
			err = walk(v.Index(i).Interface(), depth+1)
		}
		return err
	}
	if err := walk(value, 0); err != nil {
		return p, nil, err
	}
	p = imageShape{extent{[3]int{1, 1, 1}, dims}, lengths[dims]}
	for i := range dims {
		p.size[i] = lengths[dims-1-i]
	}
	if p.format().Order == 0 {
		return p, nil, errors.New("a pixel is a number, or a list of 2 or 4")
	}
	return p, data, nil
}

func (p imageShape) format() cl.ImageFormat {
	return cl.ImageFormat{Order: map[int]cl.ChannelOrder{1: cl.OrderR, 2: cl.OrderRG, 4: cl.OrderRGBA}[p.channels], Type: cl.ChannelFloat}
}

func (p imageShape) desc() cl.ImageDesc {
	var size [3]int
	copy(size[:], p.size[:p.dims])
	kind := [...]cl.MemType{cl.MemImage1D, cl.MemImage2D, cl.MemImage3D}[p.dims-1]
	return cl.ImageDesc{Type: kind, Width: size[0], Height: size[1], Depth: size[2]}
}

// fits refuses a size or a format that d does not have.
func (p imageShape) fits(d *dma.Device, param, name string) error {
	limit := extent{[3]int{d.MaxImage2D[0], d.MaxImage2D[1], 1}, p.dims}
	if p.dims == 3 {
		limit.size = d.MaxImage3D
	}
	for i, size := range p.size {
		if size > limit.size[i] {
			return &flow.Error{Param: param, Message: fmt.Sprintf("the image %q has %s pixels, and %s allows %s", name, p.extent, d.Name, limit), Hint: "use a pointer"}
		}
	}
	formats, err := d.Context.ImageFormats(cl.MemReadWrite, p.desc().Type)
	if err == nil && !slices.Contains(formats, p.format()) {
		return &flow.Error{Param: param, Message: fmt.Sprintf("%q needs images with %d float channels, which %s lacks", name, p.channels, d.Name), Hint: "every device with images has those of 4"}
	}
	return err
}

// create makes an image with a copy of data, or if that is nil, an undefined one.
func (p imageShape) create(d *dma.Device, data []byte) (cl.Mem, error) {
	if data == nil {
		return d.Context.NewImage(cl.MemReadWrite, p.format(), p.desc(), nil)
	}
	return d.Context.NewImage(cl.MemReadOnly|cl.MemCopyHostPtr, p.format(), p.desc(), unsafe.Pointer(&data[0]))
}

// sampling is the value of a sampler.
type sampling struct {
	Filter     string `param:"filter" default:"nearest" choices:"nearest|linear" doc:"What a read between pixels gives."`
	Addressing string `param:"addressing" default:"clamp_to_edge" choices:"clamp_to_edge|clamp|repeat|mirrored_repeat|none" doc:"What a read outside the image gives."`
	Normalized bool   `param:"normalized" doc:"Whether coordinates run from 0 to 1."`
}

func readSampling(value any) (s sampling, err error) {
	if err = flow.DecodeParam(&s, value); err == nil && !s.Normalized && (s.Addressing == "repeat" || s.Addressing == "mirrored_repeat") {
		err = fmt.Errorf("the addressing %s needs normalized: true", s.Addressing)
	}
	return s, err
}

func (s sampling) create(d *dma.Device) (cl.Sampler, error) {
	address := map[string]cl.Addressing{
		"clamp": cl.AddressingClamp, "repeat": cl.AddressingRepeat, "mirrored_repeat": cl.AddressingMirroredRepeat, "none": cl.AddressingNone,
	}[s.Addressing]
	filter := cl.FilterNearest
	if s.Filter == "linear" {
		filter = cl.FilterLinear
	}
	return d.Context.NewSampler(s.Normalized, cmp.Or(address, cl.AddressingClampToEdge), filter)
}

// imageCache has a stream's images. Each is exactly as high as a launch needs,
// and a stream soon settles on a few heights.
type imageCache []cachedImage

type cachedImage struct {
	imageShape
	mem cl.Mem
}

const mostCachedImages = 4

func (c *imageCache) get(d *dma.Device, p imageShape) (cl.Mem, error) {
	if i := slices.IndexFunc(*c, func(c cachedImage) bool { return c.imageShape == p }); i >= 0 {
		return (*c)[i].mem, nil
	}
	if len(*c) == mostCachedImages {
		_ = (*c)[0].mem.Release() // fails only for a handle that is not an image
		*c = slices.Delete(*c, 0, 1)
	}
	mem, err := p.create(d, nil)
	if err == nil {
		*c = append(*c, cachedImage{p, mem})
	}
	return mem, err
}
