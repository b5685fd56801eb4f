package describe

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
)

// Properties returns a device's limits and capabilities.
func Properties(d dma.Description, platform cl.PlatformInfo) string {
	var rows [][]string
	add := func(name string, value any) {
		text := strings.TrimSpace(fmt.Sprint(value))
		if has, ok := value.(bool); ok {
			text = map[bool]string{true: "yes", false: "no"}[has]
		}
		rows = append(rows, []string{name, cmp.Or(text, "none")})
	}
	addEach := func(name string, values []string) {
		for i := range max(1, len(values)) {
			add(name, strings.Join(values[i:min(i+1, len(values))], ""))
			name = ""
		}
	}
	add("platform", platform.Name+", "+platform.Version)
	add("vendor", fmt.Sprintf("%s (%#x)", d.Vendor, d.VendorID))
	add("type", d.Type)
	add("version", d.Version)
	add("driver", d.DriverVersion)
	add("language", d.CVersion)
	add("profile", d.Profile)
	add("available", d.Available)
	add("compiler", d.Compiler)
	add("linker", d.Linker)
	add("intermediate languages", strings.Join(d.IL, " "))

	add("compute units", d.ComputeUnits)
	add("clock", fmt.Sprintf("%d MHz", d.ClockMHz))
	add("sub-devices", d.MaxSubDevices)
	add("work-group size", d.MaxWorkGroupSize)
	add("work-item sizes", sides(d.MaxWorkItemSizes))
	add("non-uniform work-groups", d.NonUniformWorkGroups)
	add("sub-groups", d.MaxSubGroups)
	add("queues", d.QueueFlags)
	add("timer resolution", fmt.Sprintf("%d ns", d.TimerResolution))

	add("global memory", exactBytes(d.GlobalMemory))
	add("largest buffer", exactBytes(d.MaxAllocation))
	add("shares host memory", d.UnifiedMemory)
	add("cache", exactBytes(d.CacheSize))
	add("cache line", exactBytes(d.CacheLine))
	add("local memory", exactBytes(d.LocalMemory))
	add("dedicated local memory", d.DedicatedLocalMemory)
	add("constant memory", exactBytes(d.ConstantMemory))
	add("constant arguments", d.MaxConstantArgs)
	add("arguments by value", exactBytes(d.MaxParameterSize))
	add("printf buffer", exactBytes(d.PrintfBuffer))
	add("sub-buffer alignment", exactBytes(d.BaseAlignment))
	add("address bits", d.AddressBits)
	add("little-endian", d.LittleEndian)
	add("error correction", d.ErrorCorrection)
	add("shared virtual memory", d.SVM)
	add("pipe arguments", d.MaxPipeArgs)
	add("pipe packet", exactBytes(d.MaxPipePacket))

	add("half", d.HalfFP)
	add("float", d.SingleFP)
	add("double", d.DoubleFP)
	add("preferred vector widths", widths(d.PreferredWidths))
	add("native vector widths", widths(d.NativeWidths))

	if add("images", d.Images); d.Images {
		add("largest 2D image", sides(d.MaxImage2D[:]))
		add("largest 3D image", sides(d.MaxImage3D[:]))
		add("largest image over a buffer", d.MaxImageBuffer)
		add("images in an array", d.MaxImageArray)
		add("image arguments", fmt.Sprintf("%d read, %d written", d.MaxReadImageArgs, d.MaxWriteImageArgs))
		add("samplers", d.MaxSamplers)
	}
	addEach("built-in kernels", d.BuiltInKernels)
	addEach("language features", d.CFeatures)
	addEach("extensions", d.Extensions)
	return d.ID + " " + d.Name + "\n" + table("  ", rows)
}

func sides(sizes []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", " x ")
}

func widths(w cl.VectorWidths) string {
	return fmt.Sprintf("char %d, short %d, int %d, long %d, half %d, float %d, double %d", w.Char, w.Short, w.Int, w.Long, w.Half, w.Float, w.Double)
}

func exactBytes[T int | int64](n T) string {
	if n < 1<<10 {
		return fmt.Sprintf("%d bytes", n)
	}
	return fmt.Sprintf("%d bytes (%s)", n, roundBytes(int64(n)))
}

func roundBytes(n int64) string {
	size, units := float64(n), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.4g %s", size, units[0])
}
