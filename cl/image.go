package cl

import (
	"unsafe"

	"github.com/flowrun/flowrun/internal/device/clhook"
)

// ChannelOrder is the channels of a pixel, and their order in memory.
type ChannelOrder uint32

// The channel orders of OpenCL 1.2.
const (
	OrderR ChannelOrder = 0x10B0 + iota
	OrderA
	OrderRG
	OrderRA
	OrderRGB
	OrderRGBA
	OrderBGRA
	OrderARGB
	OrderIntensity
	OrderLuminance
	OrderRx
	OrderRGx
	OrderRGBx
)

// ChannelType is how one channel is stored. A kernel reads a SNorm type as a
// float from -1 to 1, and a UNorm type as one from 0 to 1.
type ChannelType uint32

// The channel types of OpenCL 1.2.
const (
	ChannelSNormInt8 ChannelType = 0x10D0 + iota
	ChannelSNormInt16
	ChannelUNormInt8
	ChannelUNormInt16
	ChannelUNormShort565
	ChannelUNormShort555
	ChannelUNormInt101010
	ChannelInt8
	ChannelInt16
	ChannelInt32
	ChannelUint8
	ChannelUint16
	ChannelUint32
	ChannelHalf
	ChannelFloat
)

// ImageFormat is how a pixel is stored.
type ImageFormat struct {
	Order ChannelOrder
	Type  ChannelType
}

// ImageDesc is the shape of an image. Fields that its Type has no use for are zero.
type ImageDesc struct {
	Type                 MemType
	Width, Height, Depth int   // pixels
	ArraySize            int   // images in an array
	Pitch                Pitch // of the host memory given to NewImage
	Buffer               Mem   // stores a MemImage1DBuffer
}

// ImageInfo describes an image.
type ImageInfo struct {
	ImageDesc
	Format    ImageFormat
	PixelSize int // bytes
}

// imageDesc is cl_image_desc.
type imageDesc struct {
	kind                            MemType
	width, height, depth, arraySize int
	pitch                           Pitch
	_, _                            uint32 // mip levels and samples, always 0
	buffer                          Mem
}

// NewImage makes an image. host is as for [Context.NewBuffer], and covers the
// whole image.
func (c Context) NewImage(flags MemFlags, format ImageFormat, desc ImageDesc, host unsafe.Pointer) (Mem, error) {
	if err := featureImages.in(c); err != nil {
		return 0, err
	}
	f := newFrame()
	cDesc := imageDesc{
		kind: desc.Type, width: desc.Width, height: desc.Height, depth: desc.Depth,
		arraySize: desc.ArraySize, pitch: desc.Pitch, buffer: desc.Buffer,
	}
	return create[Mem](f, clhook.Mem, clCreateImage,
		uintptr(c), uintptr(flags), pointer(f, &format), pointer(f, &cDesc), f.hold(host))
}

// ImageFormats lists the formats that images of a type can have with flags.
func (c Context) ImageFormats(flags MemFlags, imageType MemType) ([]ImageFormat, error) {
	return list[ImageFormat](clGetSupportedImageFormats, uintptr(c), uintptr(flags), uintptr(imageType))
}

// ImageInfo describes an image.
func (m Mem) ImageInfo() (ImageInfo, error) {
	var info ImageInfo
	var err error
	if info.Type, info.PixelSize, err = m.pixels(); err != nil {
		return info, err
	}
	q := ask(clGetImageInfo, uintptr(m))
	q.read(cImageFormat, unsafe.Pointer(&info.Format), unsafe.Sizeof(info.Format))
	info.Width, info.Height, info.Depth = q.size(cImageWidth), q.size(cImageHeight), q.size(cImageDepth)
	info.ArraySize = q.size(cImageArraySize)
	info.Pitch = Pitch{Row: q.size(cImageRowPitch), Slice: q.size(cImageSlicePitch)}
	info.Buffer = scalar[Mem](&q, cImageBuffer)
	return info, q.err
}

// pixels returns an image's type and the bytes in one of its pixels.
func (m Mem) pixels() (MemType, int, error) {
	q := ask(clGetMemObjectInfo, uintptr(m))
	kind := scalar[MemType](&q, cMemType)
	q.fn = clGetImageInfo
	size := q.size(cImageElementSize)
	return kind, size, q.err
}
