package cost

import (
	"github.com/flowrun/flowrun/kernel"
)

// Warp is the work-items that a GPU runs in step.
const Warp = 32

// One compute unit of a GPU, fitted to timings on an H100.
const (
	Launch          = 3000.0   // nanoseconds that any kernel takes
	instructionRate = 250.0    // a nanosecond
	byteRate        = 22.0     // a nanosecond
	enoughItems     = 280.0    // work-items, without which it mostly waits
	exposed         = 0.17     // the share of its loads or its arithmetic that the other never hides
	alone           = 0.51     // more, divided by the groups that it holds
	FirstCache      = 150000.0 // bytes
	TileRuns        = 1.7      // times a byte's cost, where a tile is loaded in short runs
	Missed          = 0.16     // of a byte's cost, where it is fetched into that cache again
	Cached          = 0.14     // of a byte's cost, where the shared cache has it
)

// The bytes that it costs to start a run in memory: see scattered.
const (
	readGap    = 10.0
	writeGap   = 20.0
	writeAskew = 38.0 // more, for a run that is not whole sectors
	narrowRun  = 12.0 // below this length, runs cost far more
)

// Instructions for each element, from the same fit.
const (
	Butterfly = 3.4   // for each factor of two in a transform
	OddRadix  = 1.5   // times that, where the radix is no power of two
	Exchange  = 3.7   // the twiddles and local memory between two passes
	RowEnds   = 18.0  // a row's load or store, and its product
	Columns   = 28.0  // a column's load, store and outer twiddle
	TileLoad  = 44.0  // an item on its way into a tile
	TileRead  = 3.1   // a float from a tile, for a run of products
	PhaseRead = 4.1   // a float of an item or a tap, for one product
	PhaseEnds = 32.0  // the rest of such an output
	WideLoad  = 2.0   // a load from the first cache
	LineRead  = 30.0  // more, for each of its [Lines]
	LineWrite = 250.0 // the same for a store
	WideStart = 35.0  // for a work-item
	WideSum   = 11.0  // for a float of one slice among several
)

// Registers is how many a compute unit of a GPU is taken to have.
const Registers = 65536

// LongLaunch returns the elements of the longest launch that a stream is likely to have.
func LongLaunch(within kernel.Limits) int { return max(1<<16, within.Scratch/4) }

// Kernel is the work of a launch.
type Kernel struct {
	Groups, Group int
	Local         int // bytes of a group
	// A work-item's registers, its instructions, and its traffic with global memory.
	Registers           int
	Instructions, Bytes float64
}

// Time returns the nanoseconds of k on a device.
func (k Kernel) Time(within kernel.Limits) float64 {
	groups := (k.Groups-1)/max(1, within.Units) + 1 // of the busiest compute unit
	if within.CPU {
		const instructionRate, byteRate = 3, 8
		return Launch + float64(groups*k.Group)*(k.Instructions/instructionRate+k.Bytes/byteRate)
	}
	group := (k.Group + Warp - 1) / Warp * Warp
	resident := float64(max(1, min(groups, max(within.Local, within.MostLocal)/max(1, k.Local), Registers/(group*k.Registers))))
	computing, moving := float64(group)*k.Instructions/instructionRate, float64(k.Group)*k.Bytes/byteRate
	// A group's loads overlap only with the arithmetic of others.
	each := max(computing, moving) + min(computing, moving)*(exposed+alone/resident)
	return Launch + float64(groups)*each*max(1, enoughItems/(resident*float64(group)))
}

// Read returns by how much it multiplies the cost of a byte that a group reads
// runs of so many bytes, which start so many apart.
func Read(run, apart int) float64 { return scattered(run, apart, readGap) }

// Write is the same for writing, where a part of a sector costs the most.
func Write(run, apart int) float64 {
	const sector = 32
	if (run|apart)%sector != 0 {
		return scattered(run, apart, writeGap+writeAskew)
	}
	return scattered(run, apart, writeGap)
}

// scattered adds a gap to each run, but counts no more than all the bytes between two runs.
func scattered(run, apart int, gap float64) float64 {
	narrow := narrowRun / float64(run)
	return max(1, min(1+gap/float64(run)+narrow*narrow, float64(apart)/float64(run)))
}

// Lines returns the cache lines that an access touches for each work-item. Some
// neighbouring ones are spread bytes apart, and their runs start jump bytes apart.
func Lines(spread float64, neighbours, jump int) float64 {
	const line = 128
	return min(1, spread/line+min(1, float64(jump)/line)/float64(min(Warp, neighbours)))
}
