// Package console shares one stream between log lines and a status line that
// is redrawn in place. It knows nothing of what they say.
package console
