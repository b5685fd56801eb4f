package drivers

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/dma"
)

const vendors = "/etc/OpenCL/vendors"

const noDevice = `no OpenCL device was found; topologies without kernels run all the same
  for a GPU, install its maker's driver and the OpenCL loader (Debian, Ubuntu: apt install ocl-icd-libopencl1)
  for the CPU, install PoCL (Debian, Ubuntu: apt install pocl-opencl-icd)
  PoCL lists no device where it cannot write its cache, ~/.cache/pocl: set POCL_CACHE_DIR to a writable folder
  if a driver is installed, check that ` + vendors + ` lists it`

// maker is how one maker's GPU and its driver show on Linux.
type maker struct {
	name    string
	id      int      // on PCI, which is also OpenCL's vendor ID
	signs   []string // files that its kernel driver makes
	library string
	folders []string // of the library, besides the usual ones
	install string
	access  string
}

var makers = []maker{
	{
		"NVIDIA", 0x10de, []string{"/dev/nvidiactl", "/proc/driver/nvidia/version"}, "libnvidia-opencl.so.1", []string{"/usr/local/nvidia/lib64"},
		"Debian: nvidia-opencl-icd; Ubuntu: libnvidia-compute-VERSION; in a container, NVIDIA_DRIVER_CAPABILITIES=compute,utility",
		"check that nvidia-smi works and that CUDA_VISIBLE_DEVICES does not hide the card",
	},
	{
		"AMD", 0x1002, []string{"/dev/kfd"}, "libamdocl64.so", []string{"/opt/rocm/lib", "/opt/rocm/opencl/lib"},
		"ROCm's rocm-opencl-runtime, or mesa-opencl-icd", "check that you may open /dev/kfd, usually as one of the group render",
	},
	{
		"Intel", 0x8086, []string{"/sys/bus/pci/drivers/i915/0*", "/sys/bus/pci/drivers/xe/0*"}, "libigdrcl.so", []string{"/usr/lib/*/intel-opencl", "/usr/lib*/intel-opencl"},
		"Debian, Ubuntu: intel-opencl-icd", "check that you may open /dev/dri/renderD*, usually as one of the group render",
	},
}

// System is the machine that is advised on.
type System struct {
	Root   fs.FS
	Getenv func(string) string
}

// Advice returns a paragraph for each thing that is amiss, given the devices
// that the loader lists.
func (s System) Advice(devices []dma.Description) (advice []string) {
	if len(devices) == 0 {
		advice = append(advice, noDevice)
	}
	for _, d := range devices {
		if why := cmp.Or(Unusable(d), CannotCompile(d)); why != "" {
			advice = append(advice, fmt.Sprintf("%s %s is never chosen: %s", d.ID, d.Name, why))
		}
	}
	for _, m := range makers {
		if slices.ContainsFunc(devices, func(d dma.Description) bool { return d.IsGPU() && d.VendorID == m.id }) {
			continue
		}
		if remedy := s.remedy(m); remedy != "" {
			advice = append(advice, fmt.Sprintf("an %s GPU driver is installed, but OpenCL lists no GPU of it\n  %s", m.name, remedy))
		}
	}
	for _, name := range []string{"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH"} {
		if value := s.Getenv(name); value != "" && len(advice) > 0 {
			advice = append(advice, fmt.Sprintf("%s is set, to %q, and changes which drivers the loader sees\n  try without it", name, value))
		}
	}
	return advice
}

// remedy is empty where there is no sign of the maker's GPU.
func (s System) remedy(m maker) string {
	var places []string
	for _, folder := range slices.Concat(strings.Split(s.Getenv("LD_LIBRARY_PATH"), ":"), m.folders, []string{"/usr/lib/*-linux-gnu", "/usr/lib64", "/usr/lib"}) {
		places = append(places, path.Join(folder, m.library))
	}
	loaded, libraries := len(s.find(m.signs...)) > 0, s.find(places...)
	lists := slices.DeleteFunc(s.find(vendors+"/*.icd"), func(file string) bool {
		text, _ := fs.ReadFile(s.Root, file[1:]) // the loader cannot read it either
		return !strings.Contains(string(text), strings.TrimSuffix(m.library, ".1"))
	})
	switch {
	case len(libraries) > 0 && len(lists) == 0:
		return fmt.Sprintf("no file in %s names its library; add one:\n  sudo mkdir -p %[1]s && echo %s | sudo tee %[1]s/%[3]s.icd",
			vendors, libraries[0], strings.ToLower(m.name))
	case !loaded:
		return ""
	case len(libraries) == 0:
		return fmt.Sprintf("its OpenCL library, %s, was not found; install it (%s)", m.library, m.install)
	}
	return fmt.Sprintf("%s names its library, so %s", lists[0], m.access)
}

// find returns the files that match absolute patterns.
func (s System) find(patterns ...string) (files []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(s.Root, strings.TrimPrefix(pattern, "/")) // a bad pattern matches nothing
		for _, match := range matches {
			files = append(files, "/"+match)
		}
	}
	return files
}
