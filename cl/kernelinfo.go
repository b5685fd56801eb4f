package cl

import (
	"fmt"
	"unsafe"
)

// KernelInfo describes a kernel.
type KernelInfo struct {
	Name       string  `cl:"0x1190"`
	NumArgs    int     `cl:"0x1191"`
	Attributes string  `cl:"0x1195,optional"` // as in the source's __attribute__
	Context    Context `cl:"0x1193"`
	Program    Program `cl:"0x1194"`
	References int     `cl:"0x1192"`
}

// Info describes the kernel.
func (k Kernel) Info() (KernelInfo, error) {
	return describe[KernelInfo](clGetKernelInfo, uintptr(k))
}

// AddressSpace is where a kernel argument lives or points.
type AddressSpace uint32

// The address spaces. An argument passed by value is private.
const (
	AddressGlobal AddressSpace = 0x119B + iota
	AddressLocal
	AddressConstant
	AddressPrivate
)

// String returns the keyword in OpenCL C.
func (a AddressSpace) String() string {
	return enumName(a, AddressGlobal, "global", "local", "constant", "private")
}

// Access is what a kernel may do with an image or pipe argument.
type Access uint32

// The access qualifiers. Other arguments have AccessNone.
const (
	AccessReadOnly Access = 0x11A0 + iota
	AccessWriteOnly
	AccessReadWrite
	AccessNone
)

// String returns the keyword in OpenCL C, or "none".
func (a Access) String() string {
	return enumName(a, AccessReadOnly, "read_only", "write_only", "read_write", "none")
}

func enumName[T ~uint32](value, first T, names ...string) string {
	if value < first || int(value-first) >= len(names) {
		return fmt.Sprintf("%#x", uint32(value))
	}
	return names[value-first]
}

// ArgInfo describes a kernel argument.
type ArgInfo struct {
	Name     string       `cl:"0x119A"`
	TypeName string       `cl:"0x1198"` // without qualifiers, such as "float2*"
	Address  AddressSpace `cl:"0x1196"`
	Access   Access       `cl:"0x1197"`

	Const, Restrict, Volatile, Pipe bool
}

// Args describes the kernel's arguments. Only a program built from source with
// the option -cl-kernel-arg-info is sure to have them; others may fail with
// [KernelArgInfoNotAvailable].
func (k Kernel) Args() ([]ArgInfo, error) {
	q := ask(clGetKernelInfo, uintptr(k))
	args := make([]ArgInfo, q.uint(cKernelNumArgs))
	for i := 0; i < len(args) && q.err == nil; i++ {
		q = ask(clGetKernelArgInfo, uintptr(k), uintptr(i))
		a, qualifiers := fields[ArgInfo](&q), scalar[uint64](&q, cKernelArgTypeQualifier)
		a.Const, a.Restrict = qualifiers&cKernelArgTypeConst != 0, qualifiers&cKernelArgTypeRestrict != 0
		a.Volatile, a.Pipe = qualifiers&cKernelArgTypeVolatile != 0, qualifiers&cKernelArgTypePipe != 0
		args[i] = a
	}
	if q.err != nil {
		return nil, q.err
	}
	return args, nil
}

// WorkGroupInfo is a kernel's limits and needs on one device.
type WorkGroupInfo struct {
	MaxSize           int    `json:"max_size" cl:"0x11B0,size"` // work-items in a work-group
	PreferredMultiple int    `json:"preferred_multiple" cl:"0x11B3,size"`
	RequiredSize      [3]int `json:"required_size" cl:"0x11B1"`  // from reqd_work_group_size, or zeros
	LocalMemory       int64  `json:"local_memory" cl:"0x11B2"`   // bytes a work-group, with local arguments so far
	PrivateMemory     int64  `json:"private_memory" cl:"0x11B4"` // bytes for a work-item
}

// WorkGroupInfo returns the kernel's limits and needs on a device.
func (k Kernel) WorkGroupInfo(d Device) (WorkGroupInfo, error) {
	return describe[WorkGroupInfo](clGetKernelWorkGroupInfo, uintptr(k), uintptr(d))
}

// SubGroupInfo is how one work-group is split into sub-groups.
type SubGroupInfo struct {
	MaxSize int `json:"max_size"` // work-items in a sub-group
	Count   int `json:"count"`
}

// SubGroupInfo tells how a work-group of the given size in each dimension is
// split, where [DeviceInfo.MaxSubGroups] is not zero.
func (k Kernel) SubGroupInfo(d Device, local ...int) (SubGroupInfo, error) {
	if err := featureSubGroups.on(d); err != nil {
		return SubGroupInfo{}, err
	}
	f := newFrame()
	defer f.free()
	var info SubGroupInfo
	get := func(name uintptr, value *int) error {
		return f.call(clGetKernelSubGroupInfo, uintptr(k), uintptr(d), name,
			uintptr(len(local))*unsafe.Sizeof(*value), array(f, local), unsafe.Sizeof(*value), pointer(f, value), 0)
	}
	err := get(cKernelMaxSubGroupSizeForNdrange, &info.MaxSize)
	if err == nil {
		err = get(cKernelSubGroupCountForNdrange, &info.Count)
	}
	return info, err
}
