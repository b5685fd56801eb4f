// Package fuse compiles [flow.Formula]s: into a kernel of their own with
// [Build], or into the loads and stores of another block's kernel with [Ends].
// It must not know any block type, nor decide what is fused.
//
// Each formula becomes a function, so its names are its own. Names that begin
// with flow_ or FLOW_ are kept for this package. The values of a formula's
// Args are kernel arguments and never part of the source, so a change of
// values finds the same program in the cache.
//
// PoCL does not vectorise a loop that has an operation on a whole vector. A
// formula over complex values is therefore faster there when it uses the
// helpers or works part by part, as in (float2)(x.x * k, x.y * k), not x * k.
package fuse
