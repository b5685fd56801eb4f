package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/diag/faults"
	"github.com/flowrun/flowrun/internal/traces"
	"github.com/flowrun/flowrun/scheduler"
)

// protocol goes up with each change to the types in this file or to the frames.
const protocol = 1

// Subjects hold only IDs that we made, never a user's names.
const (
	discoverySubject = "flowrun.nodes"
	nodeSubject      = "flowrun.node." // and the ID of the node's process
)

// verb says what a request asks for. Each may be asked twice with no harm.
type verb int

const (
	loadVerb    verb = iota // make the blocks and describe them
	setupVerb               // call one block's Setup
	explainVerb             // plan the part
	checkVerb               // and build its kernels
	startVerb
	statusVerb // the heartbeat, in both directions
	setVerb
	getVerb
	probeVerb
	tapVerb
	tracesVerb
	releaseVerb
)

// request goes from the controller to a part. The verb says which fields count.
type request struct {
	Verb verb
	Run  string

	Blocks   []blockSpec
	Files    map[string][]byte // kernels, by their paths on the controller
	Tuning   tuning
	Patience time.Duration // with a silent controller

	Edges []flow.Edge // with the bridges in them
	Cuts  []cut       // that have an end here

	Stop, Sever bool
	Wait        bool // until the part ends or a heartbeat is due
	Logged      int  // how many of the part's log records have been received

	Block, Param, Tap string
	In                []flow.Stream
	Value             []byte // a valuepb.Value
	Items             int
	View              traces.View
}

type reply struct {
	Faults []fault
	Gone   bool // the node has no such run

	Blocks    []description
	Setup     flow.Setup
	Plan      *scheduler.Plan
	Status    status
	Value     []byte
	Snapshots []snapshot
}

// blockSpec is a block as it was written.
type blockSpec struct {
	Node   flow.Node // without its Block
	Values []byte
	Folder string // a kernel's; its paths then name [request.Files]
}

// description is what planning needs to know of a block.
type description struct {
	Name   string
	Ports  []flow.Port
	Params []params.Info
}

// tuning is what of scheduler.Options applies to every node.
type tuning struct {
	Device, Transfer string
	Chunk            int
	Latency          time.Duration
	NoFuse, Profile  bool
}

type status struct {
	Stopping, Done bool
	Faults         []fault
	Stats          scheduler.Stats
	Plan           *scheduler.Plan
	Log            []record
	Logged         int
}

type record struct {
	Level   slog.Level
	Message string
	Attrs   [][2]string
}

// fault is a flow.Error without its cause.
type fault struct {
	Pos, Within                 flow.Position
	Block, Param, Message, Hint string
	Ended                       bool
}

func toFaults(err error) (list []fault) {
	for _, err := range faults.Split(err) {
		f := fault{Message: err.Error()}
		if e, ok := err.(*flow.Error); ok { //nolint:errorlint // a wrapped fault keeps its wrapper's words
			if f = (fault{e.Pos, e.Within, e.Block, e.Param, e.Message, e.Hint, false}); e.Message == "" && e.Err != nil {
				f.Message = e.Err.Error()
			}
		}
		f.Ended = errors.Is(err, scheduler.ErrEnded)
		list = append(list, f)
	}
	return list
}

func fromFaults(list []fault, node string) error {
	var errs []error
	for _, f := range list {
		e := &flow.Error{Pos: f.Pos, Within: f.Within, Block: f.Block, Param: f.Param, Message: f.Message, Hint: f.Hint}
		if node != here {
			e.Message = fmt.Sprintf("on %s: %s", called(node), f.Message)
		}
		if f.Ended {
			e.Err = scheduler.ErrEnded
		}
		errs = append(errs, e)
	}
	return errors.Join(errs...)
}

// here is the node of the blocks that name none: the controller's process.
const here = ""

func called(node string) string {
	if node == here {
		return "the controller"
	}
	return fmt.Sprintf("node %q", node)
}

func (t tuning) options(logger *slog.Logger) scheduler.Options {
	return scheduler.Options{
		Device: t.Device, Transfer: t.Transfer, Chunk: t.Chunk, Latency: t.Latency, NoFuse: t.NoFuse, Profile: t.Profile,
		Logger: cmp.Or(logger, slog.Default()),
	}
}
