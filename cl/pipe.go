package cl

import (
	"math"

	"github.com/flowrun/flowrun/internal/device/clhook"
)

// PipeInfo describes a pipe.
type PipeInfo struct {
	PacketSize int `cl:"0x1120"` // bytes
	MaxPackets int `cl:"0x1121"`
}

// NewPipe makes a queue of packets that kernels write and read, where
// [DeviceInfo.MaxPipeArgs] is not zero. Pass it with [Kernel.SetMem].
func (c Context) NewPipe(packetSize, maxPackets int) (Mem, error) {
	if err := featurePipes.in(c); err != nil {
		return 0, err
	}
	if min(packetSize, maxPackets) < 1 || max(packetSize, maxPackets) > math.MaxInt32 {
		return 0, clCreatePipe.check(InvalidPipeSize)
	}
	return create[Mem](newFrame(), clhook.Mem, clCreatePipe, uintptr(c), 0, uintptr(packetSize), uintptr(maxPackets), 0)
}

// PipeInfo describes a pipe.
func (m Mem) PipeInfo() (PipeInfo, error) {
	info, err := m.Info()
	if err != nil {
		return PipeInfo{}, err
	}
	// Only a driver that has made a pipe is sure to have the function.
	if info.Type != MemPipe {
		return PipeInfo{}, clGetPipeInfo.check(InvalidMemObject)
	}
	return describe[PipeInfo](clGetPipeInfo, uintptr(m))
}
