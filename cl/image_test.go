package cl_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/flowrun/flowrun/cl"
)

// Every device with images has this format, of four bytes a pixel.
var rgba8 = cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelUint8}

func (r *rig) image(t *testing.T, format cl.ImageFormat, desc cl.ImageDesc, content []byte) cl.Mem {
	m, err := r.context.NewImage(cl.MemReadWrite|cl.MemCopyHostPtr, format, desc, unsafe.Pointer(&content[0]))
	if !r.info.Images {
		is(t, "image", err, errors.ErrUnsupported)
		t.Skip("the device has no images")
	}
	return own(t, must(m, err))
}

func TestImageCommands(t *testing.T) {
	shapes := map[string]struct {
		desc        cl.ImageDesc
		whole, part cl.Region
	}{
		"1D": {cl.ImageDesc{Type: cl.MemImage1D, Width: 8},
			cl.Region{Size: [3]int{8, 1, 1}}, cl.Region{Origin: [3]int{1}, Size: [3]int{3, 1, 1}}},
		"2D": {cl.ImageDesc{Type: cl.MemImage2D, Width: 8, Height: 6},
			cl.Region{Size: [3]int{8, 6, 1}}, cl.Region{Origin: [3]int{1, 2}, Size: [3]int{3, 2, 1}}},
		"3D": {cl.ImageDesc{Type: cl.MemImage3D, Width: 8, Height: 6, Depth: 5},
			cl.Region{Size: [3]int{8, 6, 5}}, cl.Region{Origin: [3]int{1, 2, 3}, Size: [3]int{3, 4, 2}}},
		"2D array": {cl.ImageDesc{Type: cl.MemImage2DArray, Width: 8, Height: 6, ArraySize: 5},
			cl.Region{Size: [3]int{8, 6, 5}}, cl.Region{Origin: [3]int{1, 2, 3}, Size: [3]int{3, 4, 2}}},
		"1D array": {cl.ImageDesc{Type: cl.MemImage1DArray, Width: 8, ArraySize: 6},
			cl.Region{Size: [3]int{8, 6, 1}}, cl.Region{Origin: [3]int{1, 2}, Size: [3]int{3, 2, 1}}},
	}
	for name, s := range shapes {
		t.Run(name, func(t *testing.T) {
			eachDevice(t, func(t *testing.T, r *rig) { testImage(t, r, s.desc, s.whole, s.part) })
		})
	}
}

func testImage(t *testing.T, r *rig, desc cl.ImageDesc, whole, part cl.Region) {
	q, o := r.queue, part.Origin
	box := [3]int{4 * part.Size[0], part.Size[1], part.Size[2]}
	inImage := cl.Layout{Origin: [3]int{4 * o[0], o[1], o[2]}, Pitch: cl.Pitch{Row: 32, Slice: 32 * whole.Size[1]}}
	packed := cl.Layout{Pitch: cl.Pitch{Row: box[0], Slice: box[0] * box[1]}}
	want, n := noise(7, 32*whole.Size[1]*whole.Size[2]), box[0]*box[1]*box[2]
	m, second := r.image(t, rgba8, desc, want), r.image(t, rgba8, desc, want)
	read := func(m cl.Mem, at cl.Region, n int) []byte {
		got := pin(t, make([]byte, n))
		done(q.ReadImage(m, at, got, cl.Pitch{}, nil))
		return got
	}

	i := must(m.ImageInfo())
	equal(t, "info", [...]any{i.Type, i.Width, i.Format, i.PixelSize}, [...]any{desc.Type, 8, rgba8, 4})
	if desc.Type == cl.MemImage3D {
		equal(t, "height and depth", [2]int{i.Height, i.Depth}, [2]int{6, 5})
	}
	equal(t, "format listed", slices.Contains(must(r.context.ImageFormats(cl.MemReadWrite, desc.Type)), rgba8), true)

	patch := pin(t, noise(8, n))
	is(t, "short slice", failure(q.ReadImage(m, part, patch[1:], cl.Pitch{}, nil)), cl.InvalidValue)
	done(q.WriteImage(m, part, patch, cl.Pitch{}, nil))
	copyBox(want, inImage, patch, packed, box)
	same(t, "written", read(m, whole, len(want)), want)

	done(q.CopyImage(second, [3]int{}, m, part, nil))
	same(t, "copied", read(second, cl.Region{Size: part.Size}, n), patch)

	buffer := r.buffer(t, make([]byte, 16+n))
	viaBuffer, inBuffer := part, patch
	if desc.Type == cl.MemImage1DArray && r.has(onlyFirstOf1DArray) {
		viaBuffer.Origin[1], viaBuffer.Size[1], inBuffer = 0, 1, want[4*o[0]:][:box[0]]
	}
	done(q.CopyImageToBuffer(buffer, 16, m, viaBuffer, nil))
	same(t, "to buffer", r.read(t, buffer)[16:][:len(inBuffer)], inBuffer)

	done(q.FillImage(m, part, [4]uint32{1, 2, 3, 4}, nil))
	same(t, "filled", read(m, part, n), bytes.Repeat([]byte{1, 2, 3, 4}, n/4))

	if viaBuffer != part {
		done(q.FillImage(m, viaBuffer, [4]uint32{}, nil))
		done(q.WriteImage(m, part, patch, cl.Pitch{}, nil))
	}
	done(q.CopyBufferToImage(m, viaBuffer, buffer, 16, nil))
	same(t, "from buffer", read(m, whole, len(want)), want)

	mapped, pitch, e, err := q.MapImage(m, cl.MapRead, part, nil)
	done(e, err)
	if desc.Type == cl.MemImage1DArray {
		pitch.Row = pitch.Slice
	}
	got := make([]byte, n)
	copyBox(got, packed, mapped, cl.Layout{Pitch: pitch}, box)
	same(t, "mapped", got, patch)
	done(q.Unmap(m, mapped, nil))
}

func TestImageOverABuffer(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		if !r.info.Images {
			t.Skip("the device has no images")
		}
		want, got := noise(9, 64), pin(t, make([]byte, 64))
		desc := cl.ImageDesc{Type: cl.MemImage1DBuffer, Width: 16, Buffer: r.buffer(t, want)}
		m := own(t, must(r.context.NewImage(cl.MemReadOnly, rgba8, desc, nil)))
		equal(t, "buffer", must(m.ImageInfo()).Buffer, desc.Buffer)
		done(r.queue.ReadImage(m, cl.Region{Size: [3]int{16, 1, 1}}, got, cl.Pitch{}, nil))
		same(t, "pixels", got, want)
	})
}

func TestSamplerInterpolates(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		table := r.image(t, cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelFloat},
			cl.ImageDesc{Type: cl.MemImage2D, Width: 2, Height: 1}, cast[byte]([]float32{0: 8, 4: 16, 7: 0}))
		s := own(t, must(r.context.NewSampler(false, cl.AddressingClampToEdge, cl.FilterLinear)))
		equal(t, "info", must(s.Info()),
			cl.SamplerInfo{Addressing: cl.AddressingClampToEdge, Filter: cl.FilterLinear, Context: r.context, References: 1})
		k, out := own(t, must(r.program.Kernel("lookup"))), r.buffer(t, make([]byte, 32))
		equal(t, "access", must(k.Args())[0].Access, cl.AccessReadOnly)
		ok(k.SetMem(0, table))
		ok(k.SetSampler(1, s))
		ok(k.SetMem(2, out))
		done(r.queue.Launch(k, items(8), nil))
		got := cast[float32](r.read(t, out))
		for i, want := range []float64{8, 10, 12, 14, 16, 16, 16, 16} {
			// GPUs keep the weight in 8 bits, and the step is 8.
			if math.Abs(float64(got[i])-want) > 8.0/256 {
				t.Errorf("item %d: got %v, want %v", i, got[i], want)
			}
		}
	})
}
