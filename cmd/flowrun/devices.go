package main

import (
	"github.com/spf13/cobra"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/internal/describe"
)

const noDevice = `no OpenCL device was found; topologies without kernels run all the same
  for a GPU, install its maker's driver and the OpenCL loader (Debian, Ubuntu: apt install ocl-icd-libopencl1)
  for the CPU, install PoCL (Debian, Ubuntu: apt install pocl-opencl-icd)
  if a driver is installed, check that /etc/OpenCL/vendors lists it and that OCL_ICD_VENDORS is not set`

type deviceJSON struct {
	ID       string `json:"id"`
	Platform string `json:"platform"`
	cl.DeviceInfo
}

func (a *app) devicesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "List the OpenCL platforms and devices",
		Args:  cobra.NoArgs,
	}
	asJSON := cmd.Flags().Bool("json", false, "write every property, as JSON")
	cmd.RunE = func(*cobra.Command, []string) error {
		devices, err := dma.List()
		if err != nil {
			a.console.Logger().Warn(err.Error())
		}
		if len(devices) == 0 {
			a.console.Print(noDevice)
		}
		if *asJSON {
			list := []deviceJSON{}
			for _, d := range devices {
				list = append(list, deviceJSON{d.ID, d.Platform, d.DeviceInfo})
			}
			return outputJSON(list)
		}
		if len(devices) == 0 {
			return nil
		}
		return output(describe.Devices(devices))
	}
	return cmd
}
