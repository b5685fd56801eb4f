package cluster

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/cluster/confine"
	"github.com/flowrun/flowrun/internal/plan"
)

// double stands for a block, wherever it is, while the controller plans the
// whole graph. So types and rates cross nodes, and faults are worded, as they
// are on one machine.
type double struct {
	In          []flow.Input
	Out         []flow.Output
	MessagesIn  []flow.MessageIn
	MessagesOut []flow.MessageOut

	about         description
	call          func(*request) (*reply, error)
	reads, writes []string
}

func newDouble(about description, call func(*request) (*reply, error)) *double {
	d := &double{about: about, call: call}
	for _, p := range about.Ports {
		switch {
		case p.Message && p.Output:
			d.MessagesOut = append(d.MessagesOut, flow.NewMessageOut(p.Name))
		case p.Message:
			d.MessagesIn = append(d.MessagesIn, flow.NewMessageIn(p.Name))
		case p.Output:
			d.Out = append(d.Out, flow.NewOutput(p.Name, p.Type))
		default:
			d.In = append(d.In, flow.NewInput(p.Name, p.Type))
		}
	}
	return d
}

func (d *double) Setup(setup *flow.Setup) error {
	a, err := d.call(&request{Verb: setupVerb, Block: d.about.Name, In: setup.In})
	if err == nil && a.Setup.Consume > 0 {
		setup.Out, setup.Shape, d.reads, d.writes = a.Setup.Out, a.Setup.Shape, a.Setup.Reads, a.Setup.Writes
	}
	return err
}

func (*double) Work(*flow.Env) error       { return errors.ErrUnsupported }
func (d *double) Params() []params.Info    { return d.about.Params }
func (*double) Param(string) any           { return nil }
func (*double) SetParam(string, any) error { return errors.ErrUnsupported }

// identities names files so that processes on one machine agree.
func identities(paths []string) (list []string) {
	host, _ := os.Hostname() // without it, all machines count as one
	for _, path := range paths {
		if info, err := os.Stat(path); path != "-" && (err != nil || info.Mode().IsRegular()) {
			list = append(list, host+":"+confine.Real(path))
		}
	}
	return list
}

// checkFiles keeps one node from overwriting what another on its machine uses.
// Within a node, the scheduler does.
func checkFiles(p *plan.Plan, doubles plan.Instances) error {
	users := map[string]*plan.Block{}
	for _, b := range p.Blocks {
		for _, file := range doubles[b.Name].Block.(*double).reads {
			users[file] = b
		}
	}
	var errs []error
	for _, b := range p.Blocks {
		for _, file := range doubles[b.Name].Block.(*double).writes {
			if other := users[file]; other != nil && nodeOf(other) != nodeOf(b) {
				_, path, _ := strings.Cut(file, ":")
				errs = append(errs, b.Blame(&flow.Error{
					Param: "path", Message: fmt.Sprintf("it would overwrite %s, which %q uses", path, other.Name), Hint: "write to another file",
				}))
			}
			users[file] = b
		}
	}
	return errors.Join(errs...)
}

// checkMessageLoops refuses a loop of message inputs through several nodes. No
// part would see that it is a loop, so each would wait for the others to end.
func checkMessageLoops(p *plan.Plan) error {
	for _, link := range p.Links {
		if !link.Cycle {
			continue
		}
		after := plan.Reach(link.To, downstream)
		for b := range plan.Reach(link.From, upstream) {
			if after[b] && nodeOf(b) != nodeOf(link.To) {
				from, to := link.Ends()
				return link.To.Blame(&flow.Error{
					Message: fmt.Sprintf("%s -> %s closes a loop of messages through several nodes", from, to),
					Hint:    "put the loop's blocks on one node, or close it at a live parameter",
				})
			}
		}
	}
	return nil
}

// upstream and downstream follow what can hold a block up, which a slot cannot.
func upstream(b *plan.Block) []*plan.Block {
	list := b.Writers()
	for _, link := range b.Receives {
		if link.Param == "" {
			list = append(list, link.From)
		}
	}
	return list
}

func downstream(b *plan.Block) []*plan.Block {
	list := b.Readers()
	for _, link := range b.Sends {
		if link.Param == "" {
			list = append(list, link.To)
		}
	}
	return list
}
