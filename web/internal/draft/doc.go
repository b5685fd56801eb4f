// Package draft edits the text of a topology. A change rewrites only the lines
// of the entry that it touches, so comments, order and spacing stay. It knows
// nothing of block types, and a draft need not be fit to run.
package draft
