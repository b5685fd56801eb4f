package server

import (
	"reflect"
	"testing"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/plugins/internal/wire"
)

func TestAKernelsPortsAndLaterKernelsCross(t *testing.T) {
	sent := opencl.Kernel{
		Ports: map[string]opencl.Port{"w": {Consume: 2, History: new(0), Type: flow.CF32}, "y": {Produce: 3}},
		Then:  []opencl.Stage{{Kernel: "second"}},
	}
	encoded, err := encodeKernel(sent)
	if err != nil {
		t.Fatal(err)
	}
	given, err := wire.DecodeMap(encoded)
	if err != nil {
		t.Fatal(err)
	}
	var got opencl.Kernel
	for name, value := range given {
		if err := params.Set(&got, name, value); err != nil {
			t.Fatal(err)
		}
	}
	if !reflect.DeepEqual(got.Ports, sent.Ports) || !reflect.DeepEqual(got.Then, sent.Then) {
		t.Errorf("got %v and %v", got.Ports, got.Then)
	}
}
