// Package pothos rewrites a Pothos JSON topology or a PothosFlow design as a
// topology of ours, keeping Pothos's meaning, and lists what it cannot keep.
// It must not know how a graph is planned or run. docs/coming-from.md is the
// guide.
//
// A file is read into a design, signals whose values are known at the start
// are folded into their slots, each block is written by its entry in the
// table of kinds, and the parts that result are printed.
package pothos
