package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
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
	for _, k := range known {
		if len(name) <= longestName && k != name && norm.NFC.String(k) == norm.NFC.String(name) { // macOS keeps accents apart from their letters
			return fmt.Sprintf("%+q has its accents encoded another way than %+q: copy that name, or rename it", k, name)
		}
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

// Match finds a name as written, or else the only one that differs in letter case.
func Match(name string, known []string) (string, bool) {
	if slices.Contains(known, name) {
		return name, true
	}
	similar := slices.DeleteFunc(slices.Clone(known), func(k string) bool { return !strings.EqualFold(k, name) })
	if len(similar) != 1 {
		return "", false
	}
	return similar[0], true
}
