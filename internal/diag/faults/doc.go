// Package faults gathers the errors of several checks into one report, in the
// order of the user's files. It knows nothing of what was checked.
package faults
