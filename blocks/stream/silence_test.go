package stream_test

import (
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

func silences[T flow.Element](t *testing.T, x, quiet T) {
	in := [][]T{{x, x, x, x}}
	for name, c := range map[string]flowtest.Case[T, T]{
		"delay": {New: block(t, "delay", values{"items": 2}), In: in, Want: [][]T{{quiet, quiet, x, x, x, x}}},
		"stream_to_vector": {
			New: block(t, "stream_to_vector", values{"size": 3, "tail": "pad"}), In: in, Want: [][]T{{x, x, x, x, quiet, quiet}},
		},
		"deinterleave": {
			New: block(t, "deinterleave", values{"ports": 3, "tail": "pad"}), In: in, Want: [][]T{{x, x}, {x, quiet}, {x, quiet}},
		},
	} {
		t.Run(name+"/"+flow.TypeOf[T]().String(), func(t *testing.T) { flowtest.Check(t, c) })
	}
	sink := &flowtest.Sink[T]{}
	g := chain(&flowtest.Source[T]{Items: in[0][:1]}, block(t, "copy", nil)(), block(t, "delay", values{"items": 1})(),
		block(t, "copy", nil)(), sink)
	if _, err := scheduler.Run(t.Context(), g, on(flowtest.Device(t))); err != nil {
		t.Fatal(err)
	}
	if err := flowtest.Compare(sink.Items, []T{quiet, x}, 0); err != nil {
		t.Errorf("a delay of %s on a device: %v", flow.TypeOf[T](), err)
	}
}

func TestPaddingAndDelaysAreSilence(t *testing.T) {
	silences(t, [2]uint8{1, 2}, [2]uint8{128, 128})
	silences[uint16](t, 7, 1<<15)
	silences[int16](t, 7, 0)
	silences[uint64](t, 7, 1<<63)
}
