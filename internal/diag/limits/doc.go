// Package limits holds the bounds on what a user's files may ask for. Each is
// far above real use, so that a slip or a wrong file is refused before it costs
// time or memory. The range of one parameter is in its block's tag instead.
// The package enforces nothing, and imports nothing of flowrun.
package limits
