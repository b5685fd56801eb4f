package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/faults"
	"github.com/flowrun/flowrun/internal/sampleio/stdio"
)

// inspector is the kernel subcommand's flags.
type inspector struct {
	*app
	device, options, dump string
	defines               []string
}

func (a *app) kernelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "kernel FILE.cl",
		Short: "Show a file's kernels: their ports, parameters, work-group limits and memory",
		Args:  cobra.ExactArgs(1),
	}
	k := &inspector{app: a}
	cmd.Flags().StringVar(&k.device, "device", "auto", "build for `DEVICE`: auto, gpu, cl-cpu, P:D or part of a name")
	cmd.Flags().StringArrayVarP(&k.defines, "define", "D", nil, "define a macro, as `NAME=VALUE`; may be repeated")
	cmd.Flags().StringVar(&k.options, "options", "", "build `OPTIONS`, as in opencl_kernel")
	cmd.Flags().StringVar(&k.dump, "dump-binary", "", "write the compiled program to `FILE`, or to standard output for -")
	cmd.RunE = func(_ *cobra.Command, args []string) error { return k.run(args[0]) }
	return cmd
}

func (k *inspector) run(path string) error {
	block := &opencl.Kernel{Source: flow.Path(path), Options: k.options, Defines: map[string]any{}}
	for _, define := range k.defines {
		name, value, _ := strings.Cut(define, "=")
		block.Defines[name] = value
	}
	if k.dump != "" && k.dump != "-" {
		_ = block.Init() // only for the files that it reads: Describe reports the faults
		read := append(opencl.SourcesOf(block).Files(), path)
		if err := checkOutput("--dump-binary", k.dump, read); err != nil {
			return err
		}
	}
	device, err := k.open()
	if err != nil {
		return err
	}
	text, binary, err := opencl.Describe(block, device)
	if device != nil {
		err = errors.Join(err, device.Close())
	}
	switch {
	case err != nil:
		return faults.Join(err)
	case k.dump == "-":
		return output(string(binary))
	case k.dump != "":
		if err := stdio.WriteFile(k.dump, binary); err != nil {
			return failure{err}
		}
	}
	return output(text)
}

// open returns nil where there is no device and none is needed.
func (k *inspector) open() (*dma.Device, error) {
	chosen, err := chooseDevice(k.device)
	if err != nil && k.device == "auto" && k.dump == "" {
		k.console.Logger().Warn("only the signatures are shown: " + err.Error())
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	k.console.Print(fmt.Sprintf("device: %s id=%s", chosen.Name, chosen.ID))
	return dma.Open(chosen)
}
