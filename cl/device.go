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
	Platform Platform `json:"-" cl:"0x1031"`

	Name          string     `json:"name" cl:"0x102B"`
	Vendor        string     `json:"vendor" cl:"0x102C"`
	VendorID      int        `json:"vendor_id" cl:"0x1001"`
	Version       string     `json:"version" cl:"0x102F"`
	DriverVersion string     `json:"driver_version" cl:"0x102D"`
	CVersion      string     `json:"c_version" cl:"0x103D"`
	Profile       string     `json:"profile" cl:"0x102E"`
	Type          DeviceType `json:"type" cl:"0x1000"`
	Available     bool       `json:"available" cl:"0x1027"`
	Compiler      bool       `json:"compiler" cl:"0x1028"`
	Extensions    []string   `json:"extensions" cl:"0x1030"`

	ComputeUnits     int        `json:"compute_units" cl:"0x1002"`
	ClockMHz         int        `json:"clock_mhz" cl:"0x100C"`
	MaxWorkGroupSize int        `json:"max_work_group_size" cl:"0x1004,size"`
	MaxWorkItemSizes []int      `json:"max_work_item_sizes" cl:"0x1005"`
	MaxParameterSize int        `json:"max_parameter_size" cl:"0x1017,size"`
	QueueFlags       QueueFlags `json:"queue_flags" cl:"0x102A"`
	TimerResolution  int        `json:"timer_resolution" cl:"0x1025,size"` // nanoseconds
	SingleFP         FPConfig   `json:"single_fp" cl:"0x101B"`

	GlobalMemory         int64 `json:"global_memory" cl:"0x101F"`
	MaxAllocation        int64 `json:"max_allocation" cl:"0x1010"`
	LocalMemory          int64 `json:"local_memory" cl:"0x1023"`
	DedicatedLocalMemory bool  `json:"dedicated_local_memory"` // not a part of global memory
	ConstantMemory       int64 `json:"constant_memory" cl:"0x1020"`
	MaxConstantArgs      int   `json:"max_constant_args" cl:"0x1021"`
	CacheSize            int64 `json:"cache_size" cl:"0x101E"`
	CacheLine            int   `json:"cache_line" cl:"0x101D"`
	BaseAlignment        int   `json:"base_alignment" cl:"0x1019"` // divides a sub-buffer's offset
	AddressBits          int   `json:"address_bits" cl:"0x100D"`
	LittleEndian         bool  `json:"little_endian" cl:"0x1026"`
	ErrorCorrection      bool  `json:"error_correction" cl:"0x1024"`
	Images               bool  `json:"images" cl:"0x1016"`

	MaxImage2D        [2]int `json:"max_image_2d"` // width and height in pixels
	MaxImage3D        [3]int `json:"max_image_3d"`
	MaxImageBuffer    int    `json:"max_image_buffer" cl:"0x1040,size,optional"` // pixels
	MaxImageArray     int    `json:"max_image_array" cl:"0x1041,size,optional"`
	MaxReadImageArgs  int    `json:"max_read_image_args" cl:"0x100E,optional"`
	MaxWriteImageArgs int    `json:"max_write_image_args" cl:"0x100F,optional"`
	MaxSamplers       int    `json:"max_samplers" cl:"0x1018,optional"`

	UnifiedMemory        bool            `json:"unified_memory" cl:"0x1035,optional"` // shared with the host
	HalfFP               FPConfig        `json:"half_fp" cl:"0x1033,optional"`
	DoubleFP             FPConfig        `json:"double_fp" cl:"0x1032,optional"`
	PreferredWidths      VectorWidths    `json:"preferred_widths"`
	NativeWidths         VectorWidths    `json:"native_widths"`
	Linker               bool            `json:"linker" cl:"0x103E,optional"`
	PrintfBuffer         int             `json:"printf_buffer" cl:"0x1049,size,optional"`
	BuiltInKernels       []string        `json:"built_in_kernels" cl:"0x103F,optional"`
	MaxSubDevices        int             `json:"max_sub_devices" cl:"0x1043,optional"`
	IL                   []string        `json:"il" cl:"0x105B,optional"` // such as "SPIR-V_1.2"
	SVM                  SVMCapabilities `json:"svm" cl:"0x1053,optional"`
	MaxSubGroups         int             `json:"max_sub_groups" cl:"0x105C,optional"`
	MaxPipeArgs          int             `json:"max_pipe_args" cl:"0x1055,optional"` // zero without pipes
	MaxPipePacket        int             `json:"max_pipe_packet" cl:"0x1057,optional"`
	NonUniformWorkGroups bool            `json:"non_uniform_work_groups" cl:"0x1065,optional"`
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
	i := fields[DeviceInfo](&q)
	i.DedicatedLocalMemory = q.uint(cDeviceLocalMemType) == cLocal
	i.BaseAlignment /= 8 // it comes in bits
	// Drivers set FPCorrectlyRoundedDivideSqrt here, but it is defined for single precision only.
	i.HalfFP &^= FPCorrectlyRoundedDivideSqrt
	i.DoubleFP &^= FPCorrectlyRoundedDivideSqrt

	// The rest depends on the version or on an extension.
	q.lenient = true
	i.MaxImage2D = [2]int{q.size(cDeviceImage2DMaxWidth), q.size(cDeviceImage2DMaxHeight)}
	i.MaxImage3D = [3]int{q.size(cDeviceImage3DMaxWidth), q.size(cDeviceImage3DMaxHeight), q.size(cDeviceImage3DMaxDepth)}
	i.PreferredWidths = q.widths(cDevicePreferredVectorWidthChar, cDevicePreferredVectorWidthHalf)
	i.NativeWidths = q.widths(cDeviceNativeVectorWidthChar, cDeviceNativeVectorWidthHalf)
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
