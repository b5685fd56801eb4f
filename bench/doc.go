// Command bench measures flowrun beside its ceilings, baselines and peers, in
// one run on one machine. README.md has the method.
//
// It owns the workloads, the peers' scripts and the targets. It reaches the
// runtime through the public API alone, and must not know its internals.
package main
