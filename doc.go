// Package flowrun is the root of a streaming dataflow runtime, whose blocks run
// as Go code or as OpenCL kernels. It owns only the shipped examples' files,
// and imports nothing else of the module.
//
// A program builds a graph with package flow or loads one with package
// topologies, takes its blocks from the packages under blocks, and runs it with
// package scheduler. See examples/embed.
package flowrun
