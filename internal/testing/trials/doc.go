// Package trials has only tests, of the whole runtime as a program embeds it:
// random topologies against a sequential evaluation (make test-random), and a
// long run under live changes in which nothing may grow (make soak). What they
// expect is worked out from the documented formulas, with no code of the
// runtime's. They need Linux, as plugins do.
package trials
