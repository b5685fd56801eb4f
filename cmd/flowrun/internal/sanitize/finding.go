package sanitize

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/flowrun/flowrun/flow"
)

// finding is one of Oclgrind's reports.
type finding struct {
	kind    string // what it shares with its repeats
	message string
	remedy  string
	items   []string        // global IDs
	places  []flow.Position // two for a race; File is as the compiler was told
}

var (
	outOfRange = regexp.MustCompile(`^Invalid (read|write) of size (\d+) at (\w+) memory address 0x([0-9a-f]+)`)
	race       = regexp.MustCompile(`^(?:Read|Write)-write data race at (\w+) memory`)
	location   = regexp.MustCompile(`^At line (\d+) \(column (\d+)\) of (.*):$`)
	number     = regexp.MustCompile(`0x[0-9a-f]+|\d+`)
	notInLabel = regexp.MustCompile(`[^\w./-]`)
)

const (
	inline = "<code>" // the name of a kernel's text that is written in the topology
	// An address is a buffer's number and then an offset, of which this is the sign.
	offsetSign = 1 << 47
)

func parse(report []string) (f finding) {
	var details []string
	for _, line := range report[1:] {
		line = strings.TrimSpace(line)
		if _, rest, ok := strings.Cut(line, "ntity: "); ok {
			id, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			if id, ok = strings.CutPrefix(id, "Global"); ok {
				f.items = append(f.items, id)
			}
		} else if !strings.HasPrefix(line, "At line ") {
			details = append(details, line)
		} else if m := location.FindStringSubmatch(line); m != nil {
			at := flow.Position{File: m[3]}
			at.Line, _ = strconv.Atoi(m[1]) // they matched as numbers
			at.Column, _ = strconv.Atoi(m[2])
			f.places = append(f.places, at)
		}
	}
	f.explain(report[0], details)
	return f
}

func (f *finding) explain(title string, details []string) {
	if m := outOfRange.FindStringSubmatch(title); m != nil {
		side := "past the end"
		if address, _ := strconv.ParseUint(m[4], 16, 64); address&offsetSign != 0 {
			side = "before the start"
		}
		f.kind, f.message = "range", fmt.Sprintf("out-of-range %s of %s bytes, %s of %s memory", m[1], m[2], side, m[3])
		if m[3] == "global" {
			f.remedy = "a launch has history + steps × consume items of each input, and steps × produce of each output"
		}
	} else if m := race.FindStringSubmatch(title); m != nil {
		f.kind, f.message = "race", "data race in "+m[1]+" memory"
		f.remedy = "give each work-item its own items, or use atomics; a barrier orders only one work-group"
	} else {
		f.kind, f.message = number.ReplaceAllString(title, ""), title
		if strings.HasPrefix(title, "Index (") { // Oclgrind also reports the access itself
			f.kind = "range"
		}
		if len(details) > 0 && !strings.HasPrefix(details[0], "Kernel:") {
			f.message += ": " + details[0]
		}
	}
}

// key is the same for every report of one fault. The order in which two
// work-items meet is chance, and x += y is both a read and a write.
func (f finding) key() string {
	var places []string
	for _, at := range f.places {
		if f.kind == "race" {
			at.Column = 0
		}
		places = append(places, at.String())
	}
	slices.Sort(places)
	return f.kind + " " + strings.Join(places, " ")
}

// fault places the finding in files, or in the block's own text.
func (f finding) fault(files []string) *flow.Error {
	fault := &flow.Error{Message: f.message}
	if len(f.items) > 0 {
		fault.Message += ", by work-item " + strings.Join(f.items, " and ")
	}
	var hints []string
	for i, at := range f.places {
		path := fileOf(at.File, files)
		switch {
		case at.File == inline && i == 0:
			fault.Param, fault.Within = "code", at
		case at.File == inline && at.Line != f.places[0].Line:
			hints = append(hints, fmt.Sprintf("the other access is in line %d of code", at.Line))
		case path == "":
		case i == 0:
			fault.Pos = flow.Position{File: path, Line: at.Line, Column: at.Column}
			hints = append(hints, lineOf(path, at.Line))
		case at.File != f.places[0].File || at.Line != f.places[0].Line:
			hints = append(hints, fmt.Sprintf("the other access is at %s:%d:%d: %s", path, at.Line, at.Column, lineOf(path, at.Line)))
		}
	}
	fault.Hint = strings.TrimSpace(strings.Join(append(hints, f.remedy), "\n"))
	return fault
}

// fileOf finds the file that a report names, or "". The compiler is told a name
// with no odd characters, and cuts from it the folders that it shares with the
// working directory.
func fileOf(label string, files []string) string {
	matches := slices.DeleteFunc(slices.Clone(files), func(path string) bool {
		return !strings.HasSuffix("/"+notInLabel.ReplaceAllString(path, "_"), "/"+strings.TrimLeft(label, "/"))
	})
	if len(matches) == 0 {
		return ""
	}
	return slices.MinFunc(matches, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
}

// lineOf returns a line of a file, or "". Oclgrind's own quotation ignores #line.
func lineOf(path string, line int) string {
	text, err := os.ReadFile(path)
	lines := strings.Split(string(text), "\n")
	if err != nil || line < 1 || line > len(lines) {
		return ""
	}
	return fmt.Sprintf("%.200s", strings.TrimSpace(lines[line-1]))
}
