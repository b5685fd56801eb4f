package matrix

import (
	_ "embed"
	"maps"

	"github.com/flowrun/flowrun/kernel"
)

//go:embed covariance.cl
var covarianceSource string

// tilesOf returns the corners of the tiles that cover a square. For its lower
// triangle they are those below the diagonal, and then one for each height on it.
func tilesOf(side, height, breadth int, triangle bool) (corners [][2]int32) {
	for i := 0; i < side; i += height {
		for j := 0; j < side && (!triangle || j < i); j += breadth {
			corners = append(corners, [2]int32{int32(i), int32(j)})
		}
	}
	for i := 0; i < side && triangle; i += height {
		corners = append(corners, [2]int32{int32(i), int32(i)})
	}
	return corners
}

// Kernels returns one kernel, or two where groups are long.
func (c *Covariance) Kernels(within kernel.Limits) []kernel.Kernel {
	// 64 inputs are 64 tiles. Four channels of those fill a sector of memory with each load.
	const inFlight = 8
	size, group := c.input.to.Size(), usualGroup(within)
	room := within.Local / size
	height, breadth := min(8, 64/size), 4
	if c.Inputs <= breadth {
		height, breadth = c.Inputs, c.Inputs
	}
	side, panels := min(64, roundUp(c.Inputs, height)), 1
	var tiles [][2]int32
	for ; ; side = roundUp(side/2, height) {
		panels = min(2, ceilDiv(c.Inputs, side))
		tiles = tilesOf(side, height, breadth, panels == 1)
		if len(tiles) <= group && side*(side+1) <= room || side == height {
			break
		}
	}
	span, blocks := panels*side, tilesOf(c.Inputs, side, side, true)
	frames := func(slots int) int { return room / (2 * (span*slots + 4*breadth)) } // that fit in each half of local memory
	slots := powerBelow(group / len(tiles))
	for slots > 1 && frames(slots) == 0 {
		slots /= 2
	}
	depth := max(1, min(inFlight/ceilDiv(span, min(span, len(tiles))), frames(slots)))
	together := min(slots, powerBelow(room/(side*(side+1))))

	// A part is long enough that its sums are small beside its frames. Many channels fill a GPU with longer ones.
	const longestRun = 2048
	r := reduction{groups: &c.groups, op: Mean, element: c.input.to, out: c.input.to, width: c.Channels * c.Inputs * c.Inputs}
	r.run = min(longestRun, max(64, 8*c.Inputs, 8*c.Channels))
	r.twoKernels = c.items > r.run

	k := r.common("covariance", termsSource+covarianceSource, slots*len(tiles), false)
	inputApart, channelApart := 1, c.Inputs
	if c.ByInput {
		inputApart, channelApart = c.Channels, 1
	}
	maps.Copy(k.Defines, map[string]any{
		"COMPLEX": c.input.to.IsComplex(), "INPUTS": uint32(c.Inputs), "CHANNELS": uint32(c.Channels),
		"INPUT_APART": inputApart, "CHANNEL_APART": channelApart, "SIDE": side, "PANELS": panels, "BLOCKS": len(blocks),
		"HEIGHT": height, "BREADTH": breadth, "TILES": len(tiles), "SLOTS": slots, "DEPTH": depth, "TOGETHER": together,
	})
	k.Args["tiles"], k.Args["blocks"] = tiles, blocks
	k.Groups = func(steps int) int { return ceilDiv(r.rows(steps)*c.Channels, slots) * len(blocks) }
	return c.input.before(within, r.complete(k, c.Channels*c.Inputs, within))
}
