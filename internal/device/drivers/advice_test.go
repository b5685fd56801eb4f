package drivers

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
)

func TestAdvice(t *testing.T) {
	const card, library, list = "dev/nvidiactl", "usr/lib/x86_64-linux-gnu/libnvidia-opencl.so.1", "etc/OpenCL/vendors/n.icd"
	cpu := []dma.Description{{DeviceInfo: cl.DeviceInfo{Available: true, Compiler: true, Type: cl.DeviceCPU, VendorID: 0x8086}}}
	gpu := []dma.Description{{DeviceInfo: cl.DeviceInfo{Available: true, Compiler: true, Type: cl.DeviceGPU, VendorID: 0x10de}}}
	for name, c := range map[string]struct {
		devices    []dma.Description
		files, env string
		want       string
	}{
		"nothing":       {nil, "", "", "pocl-opencl-icd"},
		"no GPU":        {cpu, "", "OCL_ICD_VENDORS", ""},
		"works":         {gpu, card + " " + library, "", ""},
		"not listed":    {cpu, card + " " + library, "", "echo /" + library + " | sudo tee /etc/OpenCL/vendors/nvidia.icd"},
		"on the path":   {cpu, card + " x/libnvidia-opencl.so.1", "LD_LIBRARY_PATH", "echo /x/libnvidia"},
		"no library":    {cpu, card + " " + list, "", "nvidia-opencl-icd"},
		"no access":     {cpu, card + " " + library + " " + list, "", "nvidia-smi"},
		"hidden":        {cpu, card + " " + library + " " + list, "OCL_ICD_VENDORS", `OCL_ICD_VENDORS is set, to "/x"`},
		"no card":       {cpu, library + " " + list, "", ""},
		"a second GPU":  {gpu, "dev/kfd", "", "rocm-opencl-runtime"},
		"CPU is no GPU": {cpu, "sys/bus/pci/drivers/i915/0000:00:02.0", "", "intel-opencl-icd"},
	} {
		root := fstest.MapFS{}
		for file := range strings.FieldsSeq(c.files) {
			root[file] = &fstest.MapFile{Data: []byte("libnvidia-opencl.so.1\n")}
		}
		env := map[string]string{c.env: "/x"}
		got := strings.Join(System{root, func(name string) string { return env[name] }}.Advice(c.devices), "\n")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
