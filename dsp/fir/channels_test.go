package fir

import (
	"fmt"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/kernel"
)

// onFrames is the least block that a filter makes.
type onFrames struct {
	In     flow.Input
	Out    flow.Output
	filter *Filter
}

func (b *onFrames) Setup(s *flow.Setup) error { return b.filter.Declare(s) }
func (b *onFrames) Work(env *flow.Env) error  { return b.filter.Work(env, &b.Out, &b.In) }
func (b *onFrames) OnDevice() kernel.Stage    { return b.filter }

func TestEachChannelIsFilteredAlone(t *testing.T) {
	const channels, items = 3, 120
	for _, c := range [][2]int{{1, 1}, {4, 6}} {
		s := Spec{Re: flowtest.Noise[float64](19, 1), Im: flowtest.Noise[float64](19, 2), Up: c[0], Down: c[1], Channels: channels}
		x := flowtest.Noise[float32](channels*items, 3)
		want := make([]complex64, channels*items*s.Up/s.Down)
		for i := range want {
			var sum complex128
			for j := range s.Re {
				if at := i/channels*s.Down - j; at >= 0 && at%s.Up == 0 {
					sum += complex(s.Re[j], s.Im[j]) * complex(float64(x[at/s.Up*channels+i%channels]), 0)
				}
			}
			want[i] = complex64(sum)
		}
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			flowtest.Check(t, flowtest.Case[float32, complex64]{
				New: func() flow.Block { return &onFrames{filter: New(s)} },
				In:  [][]float32{x}, Want: [][]complex64{want}, Frame: channels, Tolerance: 1e-5,
			})
		})
	}
}
