package promises

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Root is the repository's, from a package two folders below it.
const Root = "../.."

var recording = flag.Bool("record", false, "add new promises to the records in api/")

// Hold compares what the product offers, a promise a line, with the record of
// that name in api/. With -record it adds the new lines, and never removes one.
func Hold(t *testing.T, name string, offered []string) {
	t.Helper()
	if err := hold(filepath.Join(Root, "api", name), offered, *recording); err != nil {
		t.Errorf("api/%s: %v", name, err)
	}
}

func hold(path string, offered []string, record bool) error {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	promised := sorted(strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }))
	offered = sorted(offered)
	broken, added := without(promised, offered), without(offered, promised)
	switch {
	case len(broken) > 0:
		return fmt.Errorf("the promises marked - are broken; see api/README.md\n%s%s", marked("-", broken), marked("+", added))
	case len(added) == 0:
		return nil
	case record:
		return os.WriteFile(path, []byte(strings.Join(offered, "\n")+"\n"), 0o666)
	}
	return fmt.Errorf("these would be promises for ever; hide them, or record them with make generate\n%s", marked("+", added))
}

func sorted(lines []string) []string { return slices.Compact(slices.Sorted(slices.Values(lines))) }

// without returns the lines that are not among others, which are sorted.
func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}

func marked(mark string, lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintln(&text, mark, line)
	}
	return text.String()
}
