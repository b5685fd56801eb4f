// Flowrun runs, checks and explains topology files: see docs/command.md.
//
// The package owns flags, signals, output and the exit status, with one file
// for each subcommand. It knows nothing of how a topology is read or run.
package main
