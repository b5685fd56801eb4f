package batch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/sampleio/address"
)

const sigmfMeta, sigmfData = ".sigmf-meta", ".sigmf-data"

// Match returns the recordings that the patterns name, sorted, each once.
func Match(patterns []string) ([]string, error) {
	var files []string
	for _, pattern := range patterns {
		found, err := glob(pattern)
		if err != nil {
			return nil, fmt.Errorf("--each: %s: %w", pattern, err)
		}
		if len(found) == 0 {
			return nil, &flow.Error{Message: "--each: no file matches " + pattern, Hint: "write a pattern such as 'captures/*.cu8'; letter case counts"}
		}
		files = append(files, found...)
	}
	pairs := map[string]bool{}
	for i, file := range files {
		if scheme, _ := address.Split(file); scheme != "" || file == "-" {
			files[i] = "./" + file // or a source would not take it for a file
		}
		if hasExt(file, sigmfMeta) {
			pairs[withoutExt(files[i])] = true
		}
	}
	slices.Sort(files)
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(file string) bool {
		key := place(file)
		repeated := seen[key] || hasExt(file, sigmfData) && pairs[withoutExt(file)]
		seen[key] = true
		return repeated
	}), nil
}

func glob(pattern string) ([]string, error) {
	if rest, ok := strings.CutPrefix(pattern, "~/"); ok { // quotes kept it from the shell
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		pattern = filepath.Join(home, rest)
	}
	if info, err := os.Stat(pattern); err == nil && info.Mode().IsRegular() {
		return []string{pattern}, nil
	}
	return doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
}

func hasExt(path, ext string) bool { return strings.EqualFold(filepath.Ext(path), ext) }

func withoutExt(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// varsFor returns one job's variables. What a file's name brings in is not read again.
func (b *Batch) varsFor(input string) map[string]string {
	name := filepath.Base(input)
	parts := strings.NewReplacer("{name}", name, "{stem}", withoutExt(name), "{dir}", filepath.Dir(input))
	vars := map[string]string{b.Each: input}
	for key, value := range b.Vars {
		vars[key] = parts.Replace(value)
	}
	return vars
}
