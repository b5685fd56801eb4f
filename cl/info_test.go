package cl_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/cl"
)

// clinfo returns the properties that clinfo lists after a key with this value.
func clinfo(output []byte, key, value string) map[string]string {
	properties := map[string]string{}
	inside := false
	for text := range strings.Lines(string(output)) {
		_, rest, _ := strings.Cut(text, " CL_")
		name, v, _ := strings.Cut(rest, " ")
		v = strings.Join(strings.Fields(strings.ReplaceAll(v, ";", " ")), " ")
		if name == key {
			inside = v == strings.Join(strings.Fields(value), " ")
		}
		if _, seen := properties[name]; inside && !seen {
			properties[name] = v
		}
	}
	return properties
}

func TestInfoAgreesWithClinfo(t *testing.T) {
	if _, err := exec.LookPath("clinfo"); err != nil {
		t.Skip("install clinfo to compare with it")
	}
	output := must(exec.Command("clinfo", "--raw").Output())
	eachDevice(t, func(t *testing.T, r *rig) {
		i, p := r.info, must(r.info.Platform.Info())
		bits := func(prefix string, v fmt.Stringer) string {
			names := strings.Fields(strings.ToUpper(v.String()))
			for n := range names {
				names[n] = prefix + names[n]
			}
			return strings.Join(names, " | ")
		}
		want := clinfo(output, "DEVICE_NAME", i.Name)
		compare := func(got map[string]any) {
			for name, v := range got {
				text := strings.Join(strings.Fields(strings.NewReplacer("true", "CL_TRUE", "false", "CL_FALSE").Replace(fmt.Sprint(v))), " ")
				if reflect.TypeOf(v).Kind() == reflect.Slice {
					text = strings.Trim(text, "[]")
				}
				// clinfo leaves out what a device does not have.
				if w, listed := want[name]; text != w && (listed || text != "0") {
					t.Errorf("%s: got %q, clinfo has %q", name, text, w)
				}
			}
		}
		compare(map[string]any{
			"DEVICE_VENDOR": i.Vendor, "DEVICE_VERSION": i.Version, "DRIVER_VERSION": i.DriverVersion,
			"DEVICE_VENDOR_ID": fmt.Sprintf("%#x", i.VendorID), "DEVICE_OPENCL_C_VERSION": i.CVersion,
			"DEVICE_PROFILE": i.Profile, "DEVICE_TYPE": bits("CL_DEVICE_TYPE_", i.Type),
			"DEVICE_AVAILABLE": i.Available, "DEVICE_COMPILER_AVAILABLE": i.Compiler, "DEVICE_LINKER_AVAILABLE": i.Linker,
			"DEVICE_EXTENSIONS": i.Extensions, "DEVICE_BUILT_IN_KERNELS": i.BuiltInKernels, "DEVICE_IL_VERSION": i.IL,
			"DEVICE_MAX_COMPUTE_UNITS": i.ComputeUnits, "DEVICE_MAX_WORK_GROUP_SIZE": i.MaxWorkGroupSize,
			"DEVICE_MAX_WORK_ITEM_SIZES": i.MaxWorkItemSizes, "DEVICE_MAX_PARAMETER_SIZE": i.MaxParameterSize,
			"DEVICE_PROFILING_TIMER_RESOLUTION": i.TimerResolution, "DEVICE_PRINTF_BUFFER_SIZE": i.PrintfBuffer,
			"DEVICE_SINGLE_FP_CONFIG": bits("CL_FP_", i.SingleFP), "DEVICE_DOUBLE_FP_CONFIG": bits("CL_FP_", i.DoubleFP),
			"DEVICE_HALF_FP_CONFIG": bits("CL_FP_", i.HalfFP), "DEVICE_SVM_CAPABILITIES": bits("CL_DEVICE_SVM_", i.SVM),
			"DEVICE_GLOBAL_MEM_SIZE": i.GlobalMemory, "DEVICE_MAX_MEM_ALLOC_SIZE": i.MaxAllocation,
			"DEVICE_LOCAL_MEM_SIZE": i.LocalMemory, "DEVICE_MAX_CONSTANT_BUFFER_SIZE": i.ConstantMemory,
			"DEVICE_MAX_CONSTANT_ARGS": i.MaxConstantArgs, "DEVICE_GLOBAL_MEM_CACHE_SIZE": i.CacheSize,
			"DEVICE_GLOBAL_MEM_CACHELINE_SIZE": i.CacheLine, "DEVICE_MEM_BASE_ADDR_ALIGN": 8 * i.BaseAlignment,
			"DEVICE_ADDRESS_BITS": i.AddressBits, "DEVICE_ENDIAN_LITTLE": i.LittleEndian,
			"DEVICE_ERROR_CORRECTION_SUPPORT": i.ErrorCorrection, "DEVICE_HOST_UNIFIED_MEMORY": i.UnifiedMemory,
			"DEVICE_IMAGE_SUPPORT": i.Images, "DEVICE_MAX_SAMPLERS": i.MaxSamplers,
			"DEVICE_IMAGE2D_MAX_WIDTH": i.MaxImage2D[0], "DEVICE_IMAGE2D_MAX_HEIGHT": i.MaxImage2D[1],
			"DEVICE_IMAGE3D_MAX_DEPTH": i.MaxImage3D[2], "DEVICE_IMAGE_MAX_BUFFER_SIZE": i.MaxImageBuffer,
			"DEVICE_IMAGE_MAX_ARRAY_SIZE": i.MaxImageArray, "DEVICE_MAX_READ_IMAGE_ARGS": i.MaxReadImageArgs,
			"DEVICE_MAX_WRITE_IMAGE_ARGS": i.MaxWriteImageArgs, "DEVICE_PARTITION_MAX_SUB_DEVICES": i.MaxSubDevices,
			"DEVICE_MAX_NUM_SUB_GROUPS": i.MaxSubGroups, "DEVICE_MAX_PIPE_ARGS": i.MaxPipeArgs,
			"DEVICE_PIPE_MAX_PACKET_SIZE": i.MaxPipePacket,
		})
		for kind, w := range map[string]cl.VectorWidths{"PREFERRED": i.PreferredWidths, "NATIVE": i.NativeWidths} {
			n := "DEVICE_" + kind + "_VECTOR_WIDTH_"
			compare(map[string]any{
				n + "CHAR": w.Char, n + "SHORT": w.Short, n + "INT": w.Int, n + "LONG": w.Long,
				n + "HALF": w.Half, n + "FLOAT": w.Float, n + "DOUBLE": w.Double,
			})
		}
		equal(t, "dedicated local memory", i.DedicatedLocalMemory, want["DEVICE_LOCAL_MEM_TYPE"] == "CL_LOCAL")
		equal(t, "C features", len(i.CFeatures), len(strings.Fields(want["DEVICE_OPENCL_C_FEATURES"])))
		for _, f := range i.CFeatures {
			equal(t, f, strings.Contains(want["DEVICE_OPENCL_C_FEATURES"], f+":"), true)
		}
		want = clinfo(output, "PLATFORM_NAME", p.Name)
		compare(map[string]any{
			"PLATFORM_VENDOR": p.Vendor, "PLATFORM_VERSION": p.Version,
			"PLATFORM_PROFILE": p.Profile, "PLATFORM_EXTENSIONS": p.Extensions,
		})
	})
}

func TestDeviceInfoSurvivesJSON(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		text := must(json.Marshal(r.info))
		back := cl.DeviceInfo{Platform: r.info.Platform}
		ok(json.Unmarshal(text, &back))
		if !reflect.DeepEqual(back, r.info) || !strings.Contains(string(text), "round_to_nearest") {
			t.Errorf("%s came back as %+v", text, back)
		}
		equal(t, "a listed extension", r.info.Has(r.info.Extensions[0]), true)
		equal(t, "a prefix of one", r.info.Has("cl_khr"), false)
	})
}

func TestContextAndQueueInfo(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		equal(t, "devices", slices.Equal(must(r.context.Info()).Devices, []cl.Device{r.device}), true)
		q := own(t, must(r.context.NewQueue(r.device, cl.QueueProfiling)))
		equal(t, "queue", must(q.Info()), cl.QueueInfo{Context: r.context, Device: r.device, Flags: cl.QueueProfiling, References: 1})
		is(t, "no devices", failure(cl.NewContext()), cl.InvalidValue)
		is(t, "zero device", failure(cl.NewContext(0)), cl.InvalidDevice)
	})
}

func TestPartition(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		parts, err := r.device.Partition(1)
		if r.info.MaxSubDevices < 2 {
			equal(t, "refused", err != nil, true)
			return
		}
		equal(t, "sub-devices", len(must(parts, err)), r.info.ComputeUnits)
		for _, d := range parts {
			ok(d.Retain())
			ok(d.Release())
			equal(t, "compute units", must(own(t, d).Info()).ComputeUnits, 1)
		}
	})
}
