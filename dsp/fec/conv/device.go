package conv

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/flowrun/flowrun/dsp/fec/internal/lanes"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

//go:embed viterbi.cl
var source string

// MaxDeviceConstraint is the longest code that runs on a device, where a state and its metric fit one integer.
const MaxDeviceConstraint = 9

// OnDevice returns the decoder as a stage, or nil if the code is too long for that.
func (d *Decoder) OnDevice() kernel.Stage {
	if d.constraint > MaxDeviceConstraint {
		return nil
	}
	return stage{d}
}

// mostHeld is the metrics that fit a work-item's registers.
const mostHeld = 64

type stage struct{ *Decoder }

// layout returns the work-items that share a segment, and the segments of a group.
func (d stage) layout(within kernel.Limits) (team, teams int) {
	const group = 64
	// A CPU would save every metric at each barrier.
	if within.CPU {
		return 1, 1
	}
	states, words := 1<<d.memory, max(lanes.Group*len(d.taps)+1, divideUp(d.segment, 32)|1) // of local memory, for a segment
	team = divideUp(states, mostHeld)
	if dealt := states + states/16 + team; team > 1 && team <= within.Group && 4*(words+dealt) <= within.Local {
		words += dealt
	} else {
		team = 1
	}
	teams = group / team
	for teams > 1 && (team*teams > within.Group || 4*(teams*words+1) > within.Local) {
		teams /= 2
	}
	return team, teams
}

// Kernels returns one kernel, whose groups each take some segments, and then further ones.
func (d stage) Kernels(within kernel.Limits) []kernel.Kernel {
	team, teams := d.layout(within)
	saved := teams * (d.window - d.warmUp) / block << d.memory // bytes of a group's decisions
	mostGroups := max(1, within.Units, within.Scratch/saved)
	groupsFor := func(segments int) int {
		tiles := divideUp(segments, teams)
		return divideUp(tiles, max(1, divideUp(tiles, mostGroups))) // each takes about as many
	}
	k := kernel.Kernel{
		Name: "viterbi", Source: lanes.Source + source, In: flow.F32, Out: flow.U8, Group: team * teams,
		Defines: map[string]any{
			"GROUP": team * teams, "TEAM": team, "N": len(d.taps), "MEMORY": d.memory, "INVERTED": d.inverted,
			"TAPS":    strings.Trim(strings.ReplaceAll(fmt.Sprint(d.taps), " ", ","), "[]"),
			"WARM_UP": d.warmUp, "SEGMENT": d.segment, "WINDOW": d.window, "PARTS": d.parts, "BITS": d.bits, "CODED": d.coded,
			"UNIT": float32(unit), "LIMIT": d.limit(), "STREAM": d.spec.Mode == Streaming,
			"UNROLL": !within.CPU && 1<<d.memory <= team*mostHeld,
		},
		Args: kernel.Args{"sources": d.sources},
	}
	most := func(steps int) int { return steps * d.parts } // segments
	k.Groups = func(steps int) int { return groupsFor(most(steps)) }
	if d.spec.Mode == Streaming {
		j := new(job)
		most = func(steps int) int { return steps/d.coded + 2 }
		k.Args["origin"], k.Args["start"], k.Args["skip"], k.Args["count"] = &j.origin, &j.start, &j.skip, &j.count
		k.Prepare = func(l *flow.Launch) error {
			*j = d.streamJob(l.First, l.Steps)
			return nil
		}
		k.Count = func(int) int { return int(j.count) }
		k.Groups = func(int) int { return groupsFor(d.segments(*j)) }
	}
	k.Args["decisions"] = kernel.Workspace{
		Type: flow.U32,
		Len:  func(steps int) int { return min(divideUp(most(steps), teams), mostGroups) * saved / 4 },
	}
	return []kernel.Kernel{k}
}
