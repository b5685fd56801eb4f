package pothos

import (
	"regexp"
	"strings"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/internal/document"
)

// A kernel that works in groups needs steps of whole groups, whose last is
// padded. Any other gives exactly the stream's items. Its words tell which.
var (
	worksInGroups   = regexp.MustCompile(`\b(?:__)?local\b|\bbarrier\b|work_group_|sub_group_`)
	asksAboutGroups = regexp.MustCompile(`\bget_(?:local_|group_id|num_groups)`)
	notCode         = regexp.MustCompile(`(?s:/\*.*?\*/)|//.*|"(?:[^"\\\n]|\\.)*"`)
	kernelHead      = regexp.MustCompile(`\b(?:__)?kernel\b[^;{]*?\bvoid\s+(\w+)\s*\([^;{]*\{`)
)

// ownText returns a kernel's source and includes, without comments and without
// the other kernels that it never names.
func ownText(k *opencl.Kernel) string {
	texts := []string{k.Code}
	for _, path := range sortedKeys(k.Texts) {
		if text, err := document.Read(path); err == nil { // the rest were only searched
			texts = append(texts, string(text))
		}
	}
	var own strings.Builder
	others := map[string]string{}
	rest := notCode.ReplaceAllString(strings.Join(texts, "\n"), " ")
	for head := kernelHead.FindStringSubmatchIndex(rest); head != nil; head = kernelHead.FindStringSubmatchIndex(rest) {
		end := head[1]
		for depth := 1; depth > 0 && end < len(rest); end++ {
			switch rest[end] {
			case '{':
				depth++
			case '}':
				depth--
			}
		}
		if name := rest[head[2]:head[3]]; name == k.Kernel {
			own.WriteString(rest[:end])
		} else {
			own.WriteString(rest[:head[0]])
			others[name] += rest[head[0]:end]
		}
		rest = rest[end:]
	}
	own.WriteString(rest)
	for _, word := range notName.Split(own.String(), -1) {
		own.WriteString(others[word])
		delete(others, word)
	}
	return own.String()
}
