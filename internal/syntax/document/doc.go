// Package document reads a YAML file into nodes that keep their positions and
// comments. It owns the limits on a file, aliases and merges, and the wording
// of syntax errors. It knows nothing of what the keys mean.
package document
