// Package pool is the runtime's half of the buffer manager: pools of chunks in
// each kind of memory, and the command queues whose events say when a chunk is
// valid and when it is free. It knows nothing of items, blocks or graphs; every
// size here is in bytes.
//
// A [Chunk] comes from a [Pool] of fixed depth, is filled by one writer,
// sealed, and then shared by reference count among readers that never write.
// A device reader orders itself behind the writing with [Queue.Await] and never
// waits on the host. A host reader asks [Chunk.Ready], and is woken when that
// changes.
package pool
