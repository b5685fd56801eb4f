package address

import (
	"regexp"
	"strings"
)

var pattern = regexp.MustCompile(`(?is)^(?:(soapy|audio):(?://)?|([a-z][a-z0-9_+-]+)://)(.*)$`)

// Split returns the scheme of an address, in lower case, and what follows it.
// A file's path has no scheme.
func Split(path string) (scheme, rest string) {
	m := pattern.FindStringSubmatch(path)
	if m == nil {
		return "", path
	}
	return strings.ToLower(m[1] + m[2]), m[3]
}
