package proxy

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/flow"
)

// CheckPins refuses a pin, given by its block's name, that none of the files has.
// Which file has a block's type is known only once they have been run.
func CheckPins(pins map[string]string, paths []string) error {
	if len(pins) == 0 {
		return nil
	}
	present, hint := map[string]bool{"": true}, "pin one of these, if you trust it:"
	for _, path := range paths {
		sum, err := sumOf(path)
		if err != nil {
			sum = err.Error()
		}
		present[sum], hint = true, fmt.Sprintf("%s\n  %s  %s", hint, sum, path)
	}
	if len(paths) == 0 {
		hint = "the plugin folders have no executable file"
	}
	for _, block := range slices.Sorted(maps.Keys(pins)) {
		if !present[plainSum(pins[block])] {
			return &flow.Error{Block: block, Param: "sha256", Message: "no plugin is the one that is pinned, so none has been run", Hint: hint}
		}
	}
	return nil
}

// verify holds the file, as it is now, against a pin, which may be empty.
func (f *File) verify(pin string) error {
	if pin == "" {
		return nil
	}
	sum, err := sumOf(f.Path)
	if err != nil || sum == plainSum(pin) {
		return err
	}
	return &flow.Error{
		Param: "sha256", Message: fmt.Sprintf("the plugin %s is not the one that is pinned", f.Path),
		Hint: "its SHA-256 is " + sum + "; pin that, if you trust it",
	}
}

func plainSum(pin string) string { return strings.ToLower(strings.TrimSpace(pin)) }

func sumOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
