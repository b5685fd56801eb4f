package sanitize

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/faults"
)

// Options are Oclgrind's. Inlining a function with restrict pointers leaves a
// note that it cannot run, and the optimiser merges accesses of several lines.
// One wrong line is reported for each work-item, so there is no cap on reports.
const (
	BuildOptions = "-Drestrict= -cl-opt-disable"
	MaxErrors    = "2147483647"
)

// marker begins a line in the log that says whose reports follow.
const marker = "flowrun-launch "

// Session reads Oclgrind's log during one run.
type Session struct {
	log  *os.File // a pipe, since each new context would empty a file
	done chan struct{}

	turn sync.Mutex // held from a launch's marker until its kernels have run

	mu      sync.Mutex
	blocks  []block
	readErr error
	found   map[string]bool
	report  func(error)
}

// block is what is needed to place a report.
type block struct {
	node  *flow.Node
	files []string
}

// New returns a session that calls report with each finding, once.
func New(report func(error)) (*Session, error) {
	from, to, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s := &Session{log: to, done: make(chan struct{}), found: map[string]bool{}, report: report}
	s.blocks = []block{{node: &flow.Node{}}} // for what comes outside a launch
	go s.read(from)
	return s, nil
}

// LogPath is where Oclgrind must write.
func (s *Session) LogPath() string { return fmt.Sprintf("/dev/fd/%d", s.log.Fd()) }

// Close reads the rest of the log, and returns the number of findings.
func (s *Session) Close() (findings int, err error) {
	if err = s.mark(-1); err == nil {
		<-s.done
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.found), errors.Join(err, s.readErr, s.log.Close())
}

func (s *Session) enrol(b block) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blocks = append(s.blocks, b)
	return len(s.blocks) - 1
}

// mark gives the reports that follow to a block. A negative index ends the log.
func (s *Session) mark(index int) error {
	_, err := fmt.Fprintf(s.log, "\n%s%d\n", marker, index)
	return err
}

// read cuts the log into reports, each of which an empty line ends.
func (s *Session) read(from *os.File) {
	defer close(s.done)
	defer from.Close()
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, 64<<20) // a report quotes a line of the source
	var report []string
	for current := 0; current >= 0 && lines.Scan(); {
		line := lines.Text()
		if index, ok := strings.CutPrefix(line, marker); ok {
			current, _ = strconv.Atoi(index) // mark wrote it
		} else if line != "" {
			report = append(report, line)
		} else if len(report) > 0 {
			s.note(current, parse(report))
			report = report[:0]
		}
	}
	s.readErr = lines.Err()
}

func (s *Session) note(index int, f finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.blocks[index]
	if key := b.node.Name + " " + f.key(); !s.found[key] && len(s.found) < faults.Most {
		s.found[key] = true
		s.report(b.node.Blame(f.fault(b.files)))
	}
}
