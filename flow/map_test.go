package flow_test

import (
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

type listedShape struct{}

func (listedShape) Setup(s *flow.Setup) error {
	s.Consumes, s.Histories, s.Parallel = []int{2}, []int{1}, true
	return nil
}

func (listedShape) Process(dst, src []float32) {
	for i := range dst {
		dst[i] = src[2*i] + src[2*i+2]
	}
}

func TestAProcessorMayListItsShape(t *testing.T) {
	flowtest.Check(t, flowtest.Case[float32, float32]{
		New: func() flow.Block { return flow.Map[float32, float32](listedShape{}) },
		In:  [][]float32{{1, 2, 3, 4}}, Want: [][]float32{{2, 6}},
	})
}
