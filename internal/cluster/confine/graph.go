package confine

import (
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/compose"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/diag/faults"
	"github.com/flowrun/flowrun/internal/plan"
	"github.com/flowrun/flowrun/internal/sampleio/address"
	"github.com/flowrun/flowrun/internal/sampleio/recording"
)

// Graph makes the relative paths in g's blocks start at the root, and refuses
// every file outside it: those in parameters, those that kernels include and
// those that blocks declare. Other faults are left for the scheduler to find.
func (r Root) Graph(g *flow.Graph) error {
	var errs []error
	for _, node := range g.Nodes {
		errs = append(errs, r.Block(node))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	flat, err := compose.Flatten(g)
	if err != nil {
		return err
	}
	p, instances, _ := plan.Make(flat, HostOnly()) // a plan with faults still has its sound blocks
	for _, b := range p.Blocks {
		errs = append(errs, r.Setup(instances[b.Name].Node, b.Setup))
	}
	for _, link := range p.Links {
		errs = append(errs, Slot(instances[link.To.Name].Node, link.Param))
	}
	return errors.Join(errs...)
}

// HostOnly is for a plan that is made for its streams, and looks for no device.
func HostOnly() plan.Config {
	return plan.Config{Cores: 1, Latency: time.Second, Devices: func() ([]dma.Description, error) { return nil, nil }}
}

// Block is the part of [Root.Graph] that comes before a block's Setup.
func (r Root) Block(node *flow.Node) error {
	errs := params.MapPaths(node.Block, func(param, path string) (string, error) {
		if scheme, _ := address.Split(path); scheme != "" || path == "" {
			return path, nil
		}
		full, err := r.Path(path)
		if err == nil {
			err = recording.CheckPair(full, r.allow)
		}
		return full, inParam(param, err)
	})
	if kernel, ok := node.Block.(*opencl.Kernel); ok && errors.Join(errs...) == nil {
		trial := *kernel
		opencl.SourcesOf(&trial).Confine(func(path string) error {
			err := r.allow(path)
			errs = append(errs, inParam("source", err))
			return err
		})
		_ = trial.Init() // its other faults are the scheduler's to find
		// A device's macros may lead to other includes, once the kernel is built.
		opencl.SourcesOf(kernel).Confine(r.allow)
	}
	return node.Blame(errors.Join(errs...))
}

// allow checks a path as the process would open it, and not from the root.
func (r Root) allow(path string) error {
	here, _ := os.Getwd() // only a relative path needs it
	_, err := r.Path(under(here, path))
	return err
}

// Setup checks the files that a block has declared.
func (r Root) Setup(node *flow.Node, setup flow.Setup) error {
	var errs []error
	for _, path := range slices.Concat(setup.Reads, setup.Writes) {
		if path != "-" {
			path = Real(path)
		}
		_, err := r.Path(path)
		errs = append(errs, inParam("path", err))
	}
	return faults.Join(node.Blame(errors.Join(errs...)))
}

// Slot refuses to let messages set a parameter that could name another file.
func Slot(node *flow.Node, param string) error {
	info, fault := params.Find(node.Block, param)
	_, kernel := node.Block.(*opencl.Kernel)
	if fault == nil && (strings.Contains(info.Type, "path") || kernel && (info.Name == "code" || info.Name == "options")) {
		return node.Blame(&flow.Error{Param: param, Message: "on a node, messages cannot set " + info.Name + ", which could name any file"})
	}
	return nil
}

func inParam(name string, err error) error {
	if e, ok := errors.AsType[*flow.Error](err); ok {
		e.Param = name
	}
	return err
}
