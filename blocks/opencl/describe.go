package opencl

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/flowrun/flowrun/blocks/opencl/internal/clc"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
)

// Describe returns a text for people on every kernel of k's source: the ports
// and parameters that it would get, and its limits on a device. It also returns
// the compiled program. Without a device there are no limits and no program.
// Only the source and what it is built with need be set.
func Describe(k *Kernel, d *dma.Device) (text string, binary []byte, err error) {
	input, options, err := k.input(d)
	if err != nil {
		return "", nil, err
	}
	s := &signature{options: options}
	if s.program, err = clc.Read(input); err != nil {
		return "", nil, err
	}
	if len(s.program.Kernels) == 0 {
		_, err = k.choose(s.program, "", "kernel")
		return "", nil, err
	}
	var page strings.Builder
	w := tabwriter.NewWriter(&page, 0, 0, 2, ' ', 0)
	for _, kernel := range s.program.Kernels {
		fmt.Fprintf(w, "\nkernel %s\n", kernel.Name)
		for _, p := range kernel.Params {
			fmt.Fprintf(w, "  %s\t%s\t%s\n", p.Name, p, k.meaning(p))
		}
		if d != nil {
			if binary, err = k.describeLimits(w, d, s, kernel, binary); err != nil {
				return "", nil, err
			}
		}
	}
	err = w.Flush()
	return page.String()[1:], binary, err
}

// meaning says what a block makes of a parameter that nothing mentions.
func (k *Kernel) meaning(p clc.Param) string {
	if fault, ok := errors.AsType[*flow.Error](supported(p)); ok {
		return "unusable: " + fault.Message
	}
	a := argument{Param: p}
	switch err := k.assignOther(&a); {
	case err != nil:
		return fmt.Sprintf("parameter, like args: {%s: %s}", p.Name, a.example())
	case a.role == input:
		return "input of " + p.Type.Item().String()
	case a.role == output:
		return "output of " + p.Type.Item().String()
	}
	return "filled by the runtime"
}

// describeLimits also returns the program's binary, unless that is known.
func (k *Kernel) describeLimits(w io.Writer, d *dma.Device, s *signature, kernel *clc.Kernel, binary []byte) ([]byte, error) {
	s.stages = []stage{{kernel: kernel}}
	built, err := k.compile(d, s, &builtStage{stage: s.stages[0]})
	if err != nil {
		return nil, errors.Join(s.offeredBy(d), err)
	}
	defer built.Release()
	fmt.Fprintf(w, "  work-group: at most %d work-items, best in multiples of %d", built.MaxSize, built.PreferredMultiple)
	if required := cmp.Or(built.RequiredSize, [3]int{kernel.GroupSize, 1, 1}); required[0] > 0 {
		fmt.Fprintf(w, "; it requires %d x %d x %d", required[0], required[1], required[2])
	}
	if kernel.Cooperation != "" {
		fmt.Fprintf(w, "\n  it works in groups (%s), so a step is whole groups", kernel.Cooperation)
	}
	fmt.Fprintf(w, "\n  local memory: %d of %d bytes a work-group, before local arguments\n", built.LocalMemory, d.LocalMemory)
	fmt.Fprintf(w, "  private memory: %d bytes a work-item\n", built.PrivateMemory)
	if binary != nil {
		return binary, nil
	}
	info, err := built.Info()
	if err != nil {
		return nil, err
	}
	return info.Program.Binary(d.Handle)
}
