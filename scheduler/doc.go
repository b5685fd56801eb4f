// Package scheduler plans a [flow.Graph] and runs it: it places blocks on
// devices, inserts transfers, sizes chunks, and runs the blocks in parallel
// with back-pressure and bounded memory until the streams end.
//
// It names no block type and makes no OpenCL call. It sees blocks' shapes,
// and memory and queues through package dma.
package scheduler
