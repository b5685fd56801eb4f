package cl

import (
	"bytes"
	"slices"

	"github.com/flowrun/flowrun/internal/device/clhook"
)

// Device is a processor that runs kernels.
type Device uintptr

// DeviceInfo describes a device. Sizes of memory are in bytes. What the
// device's OpenCL version does not define is zero.
type DeviceInfo struct {
	Platform Platform `json:"-"`

	Name          string     `json:"name"`
	Vendor        string     `json:"vendor"`
	VendorID      int        `json:"vendor_id"`
	Version       string     `json:"version"`
	DriverVersion string     `json:"driver_version"`
	CVersion      string     `json:"c_version"`
	Profile       string     `json:"profile"`
	Type          DeviceType `json:"type"`
	Available     bool       `json:"available"`
	Compiler      bool       `json:"compiler"`
	Extensions    []string   `json:"extensions"`

	ComputeUnits     int        `json:"compute_units"`
	ClockMHz         int        `json:"clock_mhz"`
	MaxWorkGroupSize int        `json:"max_work_group_size"`
	MaxWorkItemSizes []int      `json:"max_work_item_sizes"`
	MaxParameterSize int        `json:"max_parameter_size"`
	QueueFlags       QueueFlags `json:"queue_flags"`
	TimerResolution  int        `json:"timer_resolution"` // nanoseconds
	SingleFP         FPConfig   `json:"single_fp"`

	GlobalMemory         int64 `json:"global_memory"`
	MaxAllocation        int64 `json:"max_allocation"`
	LocalMemory          int64 `json:"local_memory"`
	DedicatedLocalMemory bool  `json:"dedicated_local_memory"` // false where it is part of global memory
	ConstantMemory       int64 `json:"constant_memory"`
	MaxConstantArgs      int   `json:"max_constant_args"`
	CacheSize            int64 `json:"cache_size"`
	CacheLine            int   `json:"cache_line"`
	BaseAlignment        int   `json:"base_alignment"` // a sub-buffer's offset is a multiple of it
	AddressBits          int   `json:"address_bits"`
	LittleEndian         bool  `json:"little_endian"`
	ErrorCorrection      bool  `json:"error_correction"`
	Images               bool  `json:"images"`

	MaxImage2D        [2]int `json:"max_image_2d"` // width and height in pixels
	MaxImage3D        [3]int `json:"max_image_3d"`
	MaxImageBuffer    int    `json:"max_image_buffer"` // pixels
	MaxImageArray     int    `json:"max_image_array"`
	MaxReadImageArgs  int    `json:"max_read_image_args"`
	MaxWriteImageArgs int    `json:"max_write_image_args"`
	MaxSamplers       int    `json:"max_samplers"`

	UnifiedMemory        bool            `json:"unified_memory"` // the device works in the host's memory
	HalfFP               FPConfig        `json:"half_fp"`
	DoubleFP             FPConfig        `json:"double_fp"`
	PreferredWidths      VectorWidths    `json:"preferred_widths"`
	NativeWidths         VectorWidths    `json:"native_widths"`
	Linker               bool            `json:"linker"`
	PrintfBuffer         int             `json:"printf_buffer"`
	BuiltInKernels       []string        `json:"built_in_kernels"`
	MaxSubDevices        int             `json:"max_sub_devices"`
	IL                   []string        `json:"il"` // such as "SPIR-V_1.2"
	SVM                  SVMCapabilities `json:"svm"`
	MaxSubGroups         int             `json:"max_sub_groups"`
	MaxPipeArgs          int             `json:"max_pipe_args"` // zero where there are no pipes
	MaxPipePacket        int             `json:"max_pipe_packet"`
	NonUniformWorkGroups bool            `json:"non_uniform_work_groups"`
	CFeatures            []string        `json:"c_features"` // such as "__opencl_c_fp64"
}

// VectorWidths is a number of vector elements for each scalar type.
type VectorWidths struct {
	Char   int `json:"char"`
	Short  int `json:"short"`
	Int    int `json:"int"`
	Long   int `json:"long"`
	Half   int `json:"half"`
	Float  int `json:"float"`
	Double int `json:"double"`
}

// Has reports whether the device offers an extension, such as "cl_khr_fp64".
func (i DeviceInfo) Has(extension string) bool { return slices.Contains(i.Extensions, extension) }

// Info describes the device. It asks the driver anew each time.
func (d Device) Info() (DeviceInfo, error) {
	q := ask(clGetDeviceInfo, uintptr(d))
	var i DeviceInfo
	i.Platform = scalar[Platform](&q, cDevicePlatform)
	i.Name = q.text(cDeviceName)
	i.Vendor = q.text(cDeviceVendor)
	i.VendorID = q.uint(cDeviceVendorID)
	i.Version = q.text(cDeviceVersion)
	i.DriverVersion = q.text(cDriverVersion)
	i.CVersion = q.text(cDeviceOpenclCVersion)
	i.Profile = q.text(cDeviceProfile)
	i.Type = scalar[DeviceType](&q, cDeviceType)
	i.Available = q.bool(cDeviceAvailable)
	i.Compiler = q.bool(cDeviceCompilerAvailable)
	i.Extensions = q.words(cDeviceExtensions)

	i.ComputeUnits = q.uint(cDeviceMaxComputeUnits)
	i.ClockMHz = q.uint(cDeviceMaxClockFrequency)
	i.MaxWorkGroupSize = q.size(cDeviceMaxWorkGroupSize)
	i.MaxWorkItemSizes = vector[int](&q, cDeviceMaxWorkItemSizes)
	i.MaxParameterSize = q.size(cDeviceMaxParameterSize)
	i.QueueFlags = scalar[QueueFlags](&q, cDeviceQueueProperties)
	i.TimerResolution = q.size(cDeviceProfilingTimerResolution)
	i.SingleFP = scalar[FPConfig](&q, cDeviceSingleFPConfig)

	i.GlobalMemory = q.ulong(cDeviceGlobalMemSize)
	i.MaxAllocation = q.ulong(cDeviceMaxMemAllocSize)
	i.LocalMemory = q.ulong(cDeviceLocalMemSize)
	i.DedicatedLocalMemory = q.uint(cDeviceLocalMemType) == cLocal
	i.ConstantMemory = q.ulong(cDeviceMaxConstantBufferSize)
	i.MaxConstantArgs = q.uint(cDeviceMaxConstantArgs)
	i.CacheSize = q.ulong(cDeviceGlobalMemCacheSize)
	i.CacheLine = q.uint(cDeviceGlobalMemCachelineSize)
	i.BaseAlignment = q.uint(cDeviceMemBaseAddrAlign) / 8
	i.AddressBits = q.uint(cDeviceAddressBits)
	i.LittleEndian = q.bool(cDeviceEndianLittle)
	i.ErrorCorrection = q.bool(cDeviceErrorCorrectionSupport)
	i.Images = q.bool(cDeviceImageSupport)

	// The rest depends on the version or on an extension.
	q.lenient = true
	i.MaxImage2D = [2]int{q.size(cDeviceImage2DMaxWidth), q.size(cDeviceImage2DMaxHeight)}
	i.MaxImage3D = [3]int{q.size(cDeviceImage3DMaxWidth), q.size(cDeviceImage3DMaxHeight), q.size(cDeviceImage3DMaxDepth)}
	i.MaxImageBuffer = q.size(cDeviceImageMaxBufferSize)
	i.MaxImageArray = q.size(cDeviceImageMaxArraySize)
	i.MaxReadImageArgs = q.uint(cDeviceMaxReadImageArgs)
	i.MaxWriteImageArgs = q.uint(cDeviceMaxWriteImageArgs)
	i.MaxSamplers = q.uint(cDeviceMaxSamplers)

	i.UnifiedMemory = q.bool(cDeviceHostUnifiedMemory)
	// Drivers set FPCorrectlyRoundedDivideSqrt here, but it is defined for single precision only.
	i.HalfFP = scalar[FPConfig](&q, cDeviceHalfFPConfig) &^ FPCorrectlyRoundedDivideSqrt
	i.DoubleFP = scalar[FPConfig](&q, cDeviceDoubleFPConfig) &^ FPCorrectlyRoundedDivideSqrt
	i.PreferredWidths = q.widths(cDevicePreferredVectorWidthChar, cDevicePreferredVectorWidthHalf)
	i.NativeWidths = q.widths(cDeviceNativeVectorWidthChar, cDeviceNativeVectorWidthHalf)
	i.Linker = q.bool(cDeviceLinkerAvailable)
	i.PrintfBuffer = q.size(cDevicePrintfBufferSize)
	i.BuiltInKernels = q.words(cDeviceBuiltInKernels)
	i.MaxSubDevices = q.uint(cDevicePartitionMaxSubDevices)
	i.IL = q.words(cDeviceILVersion)
	i.SVM = scalar[SVMCapabilities](&q, cDeviceSVMCapabilities)
	i.MaxSubGroups = q.uint(cDeviceMaxNumSubGroups)
	i.MaxPipeArgs = q.uint(cDeviceMaxPipeArgs)
	i.MaxPipePacket = q.uint(cDevicePipeMaxPacketSize)
	i.NonUniformWorkGroups = q.bool(cDeviceNonUniformWorkGroupSupport)
	i.CFeatures = q.versionedNames(cDeviceOpenclCFeatures)
	clhook.Described(&i)
	return i, q.err
}

// widths reads six properties that are numbered in a row from char, and half,
// which came later.
func (q *query) widths(char, half uintptr) VectorWidths {
	return VectorWidths{
		Char: q.uint(char), Short: q.uint(char + 1), Int: q.uint(char + 2), Long: q.uint(char + 3),
		Float: q.uint(char + 4), Double: q.uint(char + 5), Half: q.uint(half),
	}
}

// versionedNames reads the names of an array of cl_name_version.
func (q *query) versionedNames(name uintptr) []string {
	type nameVersion struct {
		_    uint32
		name [64]byte
	}
	var names []string
	for _, v := range vector[nameVersion](q, name) {
		text, _, _ := bytes.Cut(v.name[:], []byte{0})
		names = append(names, string(text))
	}
	return names
}

// Partition splits the device into as many sub-devices of computeUnits compute
// units as fit. The caller releases each.
func (d Device) Partition(computeUnits int) ([]Device, error) {
	f := newFrame()
	defer f.free()
	properties := []int{cDevicePartitionEqually, computeUnits, 0}
	return list[Device](clCreateSubDevices, uintptr(d), array(f, properties))
}

// Retain takes a reference to a sub-device. It does nothing to a whole device.
func (d Device) Retain() error { return call(clRetainDevice, uintptr(d)) }

// Release gives back a reference to a sub-device. It does nothing to a whole device.
func (d Device) Release() error {
	if d == 0 {
		return nil
	}
	return call(clReleaseDevice, uintptr(d))
}
