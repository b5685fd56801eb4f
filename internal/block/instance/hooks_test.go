package instance

import (
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
)

type (
	sink        struct{ In flow.Input }
	setupByCopy struct{ sink }
	bareClose   struct{ sink }
	wrongWork   struct{ In flow.Input }
	processor   struct{}
	byValue     struct{}
	excused     struct {
		sink `nothook:"Flush"`
	}
)

func (*sink) Work(*flow.Env) error          { return nil }
func (*setupByCopy) Setup(flow.Setup) error { return nil }
func (bareClose) Close()                    {}
func (*wrongWork) Work() error              { return nil }
func (*processor) Process(_, _ []float32)   {}
func (*processor) Setup(*flow.Setup)        {}
func (byValue) Process(_, _ []float32)      {}
func (*byValue) Setup(*flow.Setup) error    { return nil }
func (*excused) Flush()                     {}

func TestAHookWithAnotherSignatureShowsTheRightOne(t *testing.T) {
	for want, block := range map[string]flow.Block{
		"Setup(*flow.Setup) error, or": &setupByCopy{},
		"give flow.Map a pointer":      flow.Map[float32, float32](byValue{}),
		"Close() error, or":            &bareClose{},
		"Work(*flow.Env) error, or":    &wrongWork{},
		"method Setup(*flow.Setup),":   flow.Map[float32, float32](&processor{}),
	} {
		if _, err := New(&flow.Node{Name: "b", Block: block}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%T: got %v, want %q", block, err, want)
		}
	}
	if _, err := New(&flow.Node{Block: &struct{ excused }{}}); err != nil {
		t.Errorf("a method that a tag excuses: %v", err)
	}
}
