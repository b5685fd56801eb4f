package flow_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
)

func TestTypeSpellings(t *testing.T) {
	for text, want := range map[string]flow.Type{
		"cf32": flow.CF32, "CF32": flow.CF32, "fc32": flow.CF32, "cf32_le": flow.CF32, "cs8": flow.CI8, "cs16": flow.CI16,
		"sc16": flow.CI16, "ri16_le": flow.I16, "ru8": flow.U8, "f32[1024]": flow.F32.Vector(1024), "cu8 [ 1 ]": flow.CU8, "Auto": 0,
	} {
		var got flow.Type
		if err := got.UnmarshalText([]byte(text)); got != want || err != nil {
			t.Errorf("%q is %v (%v), want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "any", "cf31", "cf32_be", "f32[0]", "f32[99999999999999999999]"} {
		if err := new(flow.Type).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	if frame := flow.TypeOf[[2]int16]().Vector(3); frame.String() != "ci16[3]" || frame.Size() != 12 || frame.Part() != flow.I16 || !frame.IsComplex() {
		t.Errorf("%v has %d bytes of %v", frame, frame.Size(), frame.Part())
	}
}

type ported struct {
	In       []flow.In[complex64]
	SoftBits flow.Out[float32] `doc:"Likelihoods."`
	Raw      flow.Output       `port:"rest"`
	Control  flow.MessageIn
}

func TestPortsComeFromFields(t *testing.T) {
	want := []flow.Port{
		{Name: "in0", Type: flow.CF32}, {Name: "in1", Type: flow.CF32},
		{Name: "soft_bits", Type: flow.F32, Output: true, Doc: "Likelihoods."}, {Name: "rest", Output: true}, {Name: "control", Message: true},
	}
	if got := flow.Ports(&ported{In: make([]flow.In[complex64], 2)}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGraphEditing(t *testing.T) {
	var g flow.Graph
	first, second := &ported{}, flow.Func(func(x float32) float32 { return x })
	g.Add("first", first)
	g.Add("second", second)
	flow.Connect(&g, &first.SoftBits, &second.In)
	g.Chain("a.left", "sum.b", "c", "d")
	g.Disconnect("sum", "c")
	g.Remove("d")
	var got []string
	for _, e := range g.Edges {
		got = append(got, e.From.String()+">"+e.To.String())
	}
	if want := []string{"first.soft_bits>second.in", "a.left>sum.b"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBlameFindsThePlace(t *testing.T) {
	at := func(line int) flow.Position { return flow.Position{File: "t.yaml", Line: line, Column: 3} }
	node := &flow.Node{Name: "k", Pos: at(1), ParamPos: map[string]flow.Position{"args": at(2), "args.gain": at(3)}}
	cause := errors.New("cause")
	err := node.Blame(errors.Join(
		cause, &flow.Error{Param: "args.other", Message: "two"}, &flow.Error{Param: "args.Gain", Message: "three", Hint: "mend it"},
	))
	want := `t.yaml:1:3: block "k": cause
t.yaml:2:3: block "k": two
t.yaml:3:3: block "k": three
  mend it`
	if err.Error() != want || !errors.Is(err, cause) {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestRegistrySuggests(t *testing.T) {
	var r flow.Registry
	r.Register("ported", "", func() flow.Block { return &ported{} })
	if _, err := r.New("Ported", nil); err != nil {
		t.Error(err)
	}
	if _, err := r.New("portd", nil); err == nil || !strings.Contains(err.Error(), `did you mean "ported"`) {
		t.Errorf("the error is %v", err)
	}
}
