// Package kernel puts a block's work on an OpenCL device. The block describes
// the work as a [Stage], and this package does the rest: it fuses the stage
// with the element-wise blocks around it, builds and caches the programs, tunes
// work-groups, keeps state and scratch memory, and launches.
//
//	func (b *Smooth) Setup(s *flow.Setup) error {
//		s.History = 1
//		return nil
//	}
//
//	func (b *Smooth) OnDevice() kernel.Stage {
//		return kernel.Kernel{
//			Name: "smooth",
//			Source: `kernel void smooth(FLOW_PARAMS) {
//				size_t i = get_global_id(0);
//				FLOW_STORE(i, gain * (FLOW_LOAD(i) + FLOW_LOAD(i + 1)));
//			}`,
//			Args: kernel.Args{"gain": b.Gain},
//		}
//	}
//
// A stage is a [Kernel], a [Formula], a [View], a filter or transform of the
// packages under dsp, or a [Chain] of those. All of them count in elements, so a
// stream of vectors is simply their elements in order.
//
// PoCL does not vectorise a loop that has an operation on a whole vector. A
// formula over complex values is therefore faster there when it uses the
// helpers or works part by part, as in (float2)(x.x * k, x.y * k), not x * k.
package kernel
