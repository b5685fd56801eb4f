// Package dma owns the memory that samples live in and the moves between one
// kind and another: devices, command queues, buffers and pools of chunks. It
// knows nothing of items, blocks or graphs; every size here is in bytes.
//
// A [Chunk] comes from a [Pool] of fixed depth, is filled by one writer,
// sealed, and then shared by reference count among readers that never write.
// Whether its contents are valid yet is a matter of OpenCL events. A device
// reader orders itself behind them with [Queue.Await] and never waits on the
// host. A host reader asks [Chunk.Ready], and is woken when that changes.
//
// A block author needs only [Device], [Queue], [View] and [Buffer].
package dma
