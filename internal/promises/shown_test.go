package promises

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeSpan   = regexp.MustCompile("`[^`\n]+`")
	linkedGo   = regexp.MustCompile(`\]\(([^)]+\.go)\)`)
	identifier = regexp.MustCompile(`(?:\w+\.)?\b[A-Z]\w*`)
)

// manualWords returns the Go names in the manual's code and in the examples
// that it links to, each as it is written and without its qualifier.
func manualWords(t *testing.T) map[string]bool {
	var code []string
	for page, text := range manual(t) {
		if strings.Contains(page, "api/") || slices.Contains([]string{"architecture.md", "development.md", "CHANGELOG.md"}, filepath.Base(page)) {
			continue // they describe no use
		}
		code = append(code, fence.FindAllString(text, -1)...)
		code = append(code, codeSpan.FindAllString(fence.ReplaceAllString(text, ""), -1)...)
		for _, m := range linkedGo.FindAllStringSubmatch(text, -1) {
			example, err := os.ReadFile(filepath.Join(filepath.Dir(page), m[1]))
			must(t, err)
			code = append(code, string(example))
		}
	}
	words := map[string]bool{}
	for _, word := range identifier.FindAllString(strings.Join(code, "\n"), -1) {
		words[word], words[word[strings.IndexByte(word, '.')+1:]] = true, true
	}
	return words
}

// shown returns the lines of a listing that the manual promises: the names that
// it shows, the types that those use, the members of both that it shows, and
// each block's struct with its ports and parameters. A type of flow comes with
// all its fields and constants.
func shown(lines []string, words map[string]bool) (kept []string) {
	used := map[string]bool{} // types, as package.Name
	for before := -1; before < len(kept); {
		before, kept = len(kept), nil
		for _, line := range lines {
			name, rest, _ := strings.Cut(line, " ")
			parts := strings.Split(path.Base(name), ".")
			top := parts[0] + "." + parts[1]
			// The pages on these packages leave the qualifier out.
			known := words[top] || used[top] || words[parts[1]] && slices.Contains([]string{"cl", "scheduler", "topologies"}, parts[0])
			isBlock := strings.HasPrefix(name, "blocks/") && (rest == "type struct" || strings.Contains(rest, "field "))
			if kind, ok := strings.CutPrefix(rest, "const "); ok && parts[0] == "flow" {
				known = known || used["flow."+strings.Fields(kind)[0]]
			}
			member := len(parts) == 2 || words[parts[2]] || parts[0] == "flow" && strings.HasPrefix(rest, "field ")
			if !isBlock && (!known || !member) {
				continue
			}
			kept = append(kept, line)
			for _, word := range identifier.FindAllString(rest, -1) {
				if !strings.Contains(word, ".") {
					word = parts[0] + "." + word
				}
				used[word] = true
			}
		}
	}
	return kept
}

func TestOnlyWhatIsShownIsPromised(t *testing.T) {
	promised := []string{
		"flow.Map func(Processor) *Stage", "flow.Processor type interface{Process}", "flow.Stage type struct", "flow.Stage.In field int",
		"blocks/arith.Add type struct", "blocks/arith.Add.A field int",
	}
	others := []string{"flow.Stage.Unwrap method()", "flow.Other type struct", "flow.Other.In field int", "blocks/arith.Add.Work method()"}
	words := map[string]bool{"flow.Map": true, "Map": true, "In": true, "Work": true}
	if got := shown(slices.Concat(promised, others), words); !slices.Equal(got, promised) {
		t.Errorf("got %q", got)
	}
}
