package cl_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/flowrun/flowrun/cl"
)

// refused checks that an error names the feature and the device.
func refused(t *testing.T, r *rig, err error, feature string) {
	t.Helper()
	if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), feature) || !strings.Contains(err.Error(), r.info.Name) {
		t.Errorf("want a refusal of %s, got %v", feature, err)
	}
	t.Logf("the device has no %s: only the refusal was tested", feature)
}

func TestSharedVirtualMemory(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		q := r.queue
		shared, err := r.context.AllocSVM(cl.MemReadWrite, 256, 0)
		if r.info.SVM == 0 {
			refused(t, r, err, "shared virtual memory")
			return
		}
		ok(err)
		defer func() { ok(r.context.FreeSVM(shared)) }()
		in, out := shared[:16], shared[128:144]
		done(q.FillSVM(shared, ints(7), nil))
		done(q.CopySVM(in, pin(t, ints(1, 2)), nil))
		k := line(t, r.program, 0, 0, 10, 1)
		ok(k.SetSVM(0, in))
		ok(k.SetSVM(1, out))
		ok(k.SetIndirectSVM(shared))
		done(q.Launch(k, items(4), nil))
		done(q.MapSVM(shared, cl.MapRead, nil))
		same(t, "10x+1", shared[128:148], ints(11, 21, 71, 71, 7))
		done(q.UnmapSVM(shared, nil))
		is(t, "short destination", failure(q.CopySVM(in, make([]byte, 17), nil)), cl.InvalidValue)
		is(t, "no bytes", failure(r.context.AllocSVM(cl.MemReadWrite, 0, 0)), cl.MemObjectAllocationFailure)
	})
}

func TestPipe(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		out := r.buffer(t, make([]byte, 16))
		is(t, "not a pipe", failure(out.PipeInfo()), cl.InvalidMemObject)
		pipe, err := r.context.NewPipe(4, 16)
		if r.info.MaxPipeArgs == 0 {
			refused(t, r, err, "pipes")
			return
		}
		equal(t, "info", must(own(t, must(pipe, err)).PipeInfo()), cl.PipeInfo{PacketSize: 4, MaxPackets: 16})
		p := own(t, must(r.context.NewProgram(`
			kernel void put(write_only pipe int p, global int *x) { int v = 10 + get_global_id(0); write_pipe(p, &v); }
			kernel void take(read_only pipe int p, global int *x) { int v = 0; read_pipe(p, &v); x[get_global_id(0)] = v; }`)))
		ok(p.Build(r.device, "-cl-std=CL2.0"))
		for _, name := range []string{"put", "take"} {
			k := own(t, must(p.Kernel(name)))
			ok(k.SetMem(0, pipe))
			ok(k.SetMem(1, out))
			done(r.queue.Launch(k, items(4), nil))
		}
		got := cast[int32](r.read(t, out))
		slices.Sort(got)
		same(t, "packets", cast[byte](got), ints(10, 11, 12, 13))
	})
}

// spirv is "kernel void k(global uint *x) { *x = 42; }". The first word of an
// instruction is its length and its opcode.
var spirv = []uint32{
	0x07230203, 0x00010000, 0, 9, 0, // magic, version 1.0, generator, bound, schema
	2<<16 | 17, 4, // OpCapability Addresses
	2<<16 | 17, 6, // OpCapability Kernel
	3<<16 | 14, 2, 2, // OpMemoryModel Physical64 OpenCL
	4<<16 | 15, 6, 6, 'k', // OpEntryPoint Kernel %6 "k"
	2<<16 | 19, 1, // %1 = OpTypeVoid
	4<<16 | 21, 2, 32, 0, // %2 = OpTypeInt 32 0
	4<<16 | 32, 3, 5, 2, // %3 = OpTypePointer CrossWorkgroup %2
	4<<16 | 33, 4, 1, 3, // %4 = OpTypeFunction %1 %3
	4<<16 | 43, 2, 5, 42, // %5 = OpConstant %2 42
	5<<16 | 54, 1, 6, 0, 4, // %6 = OpFunction %1 None %4
	3<<16 | 55, 3, 7, // %7 = OpFunctionParameter %3
	2<<16 | 248, 8, // %8 = OpLabel
	3<<16 | 62, 7, 5, // OpStore %7 %5
	1<<16 | 253, // OpReturn
	1<<16 | 56,  // OpFunctionEnd
}

func TestProgramFromSPIRV(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		p, err := r.context.NewProgramFromIL(cast[byte](spirv))
		if len(r.info.IL) == 0 {
			refused(t, r, err, "SPIR-V")
			return
		}
		ok(own(t, must(p, err)).Build(r.device, ""))
		k, out := own(t, must(p.Kernel("k"))), r.buffer(t, ints(0))
		ok(k.SetMem(0, out))
		done(r.queue.Launch(k, cl.Range{Global: [3]int{1}}, nil))
		same(t, "result", r.read(t, out), ints(42))
	})
}

func TestSubGroups(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		info, err := own(t, must(r.program.Kernel("line"))).SubGroupInfo(r.device, 64)
		if r.info.MaxSubGroups == 0 {
			refused(t, r, err, "sub-groups")
			return
		}
		ok(err)
		equal(t, "sub-groups in 64 work-items", info.Count, (64+info.MaxSize-1)/info.MaxSize)
	})
}

func TestExtensionFunc(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		p := r.info.Platform
		is(t, "unknown", failure(p.ExtensionFunc("clNoSuchFunction")), errors.ErrUnsupported)
		if !must(p.Info()).Has("cl_khr_icd") {
			t.Skip("the platform is not an installable driver")
		}
		var platform cl.Platform
		result := must(must(p.ExtensionFunc("clIcdGetPlatformIDsKHR")).Call(1, uintptr(unsafe.Pointer(&platform)), 0))
		equal(t, "status", cl.Status(result), cl.Success)
		equal(t, "platform", platform, p)
	})
}
