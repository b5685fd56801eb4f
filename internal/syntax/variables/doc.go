// Package variables turns YAML nodes into values, filling in each ${name} and
// ${expression}. It owns the rules that what was filled in is data, never read
// again, and that text remembers the folder it was written in. It knows
// nothing of blocks.
package variables
