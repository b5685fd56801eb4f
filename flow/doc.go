// Package flow is what a block author or an embedding program sees: item
// types, ports, blocks, labels, parameters, the graph and the registry. It
// describes and never runs; package scheduler runs a [Graph].
//
// # Blocks
//
// The short form of a block is a Process method, wrapped by [Map]:
//
//	type Gain struct {
//		Factor float32 `param:"factor,live" default:"1" doc:"Linear gain."`
//	}
//
//	func (g *Gain) Process(dst, src []float32) {
//		for i, x := range src {
//			dst[i] = x * g.Factor
//		}
//	}
//
// The general form, for sources, sinks, several ports and varying rates, has
// its ports as fields and a Work method: see [Block]. The runtime never makes
// two calls on a block at once, so a block needs no locks.
//
// # Parameters
//
// An exported field with a param tag is a parameter. After the name may come
// "required" and "live" (it can change while the block runs). The tags
// default, unit, min, max, choices (separated by |) and doc complete the
// description. A field may be a number, bool, string, time.Duration, [Type],
// [Path], a list, map or tagged struct of these, a pointer to one (nil when
// absent), an encoding.TextUnmarshaler or a [ParamDecoder].
//
// In a Go literal a zero field stays zero, unless zero is not allowed by min
// or choices, or it is an empty string: then it takes its default. A built-in
// block that would be silent with zero also takes its default, or is refused.
// [Defaults] gives it all the defaults that it has in a topology file.
package flow
