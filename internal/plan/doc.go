// Package plan turns a graph and a description of the devices into plain data
// that says what runs where, in which memory and in chunks of what size. It
// opens no device and moves no item; package scheduler carries a plan out.
//
// [Make] is a series of passes, one file each. It hands the blocks that it has
// set up back beside the plan.
package plan
