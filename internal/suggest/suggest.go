// Package suggest words the remedy for a misspelt name.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	longestList = 12
	longestName = 100 // edit distance is quadratic, and nothing this long is a typo
)

// Name returns `did you mean "x"?` when one of known is close to name, else a
// list of them introduced by plural ("ports"), or "" when there are none.
func Name(name, plural string, known []string) string {
	if len(known) == 0 {
		return ""
	}
	if best := closest(strings.ToLower(name), known); best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	if len(known) > longestList {
		return fmt.Sprintf("the %s include %s", plural, strings.Join(known[:longestList], ", "))
	}
	return fmt.Sprintf("the %s are: %s", plural, strings.Join(known, ", "))
}

func closest(name string, known []string) string {
	if len(name) > longestName {
		return ""
	}
	best, least := "", min(len(name), len(name)/3+2)
	for _, k := range known {
		if d := levenshtein.ComputeDistance(name, strings.ToLower(k)); d < least {
			best, least = k, d
		}
	}
	return best
}
