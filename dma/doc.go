// Package dma is what a block sees of an OpenCL device: the [Device], its
// memory as a [Buffer] or a [View] of one, and the [Queue] on which the block's
// commands go. It knows nothing of items, blocks or graphs; every size here is
// in bytes.
//
// The runtime owns the memory of streams, and makes every transfer. A block
// allocates only what is its own, such as tables and state.
package dma
