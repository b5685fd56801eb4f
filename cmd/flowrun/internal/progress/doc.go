// Package progress words how far a run has come, from its plan and counters.
// It reads no clock and writes nothing.
package progress
