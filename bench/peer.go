package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

//go:embed peers/serve.py
var serveScript string

// withServe runs its second argument as the main script, with the first as the
// module serve, so that a peer needs no file.
const withServe = `import sys, types
sys.modules["serve"] = types.ModuleType("serve")
exec(sys.argv.pop(1), vars(sys.modules["serve"]))
exec(sys.argv.pop(1))`

// errNoPeer says that a peer is not installed.
var errNoPeer = errors.New("not installed")

// peer is a Python script that answers each line of JSON with another.
type peer struct {
	name    string // with its version
	cmd     *exec.Cmd
	in      io.WriteCloser
	replies *json.Decoder
}

// question has a peer time one of its ways of doing a workload, or with
// Output set, write that way's result. With no Way, it lists them.
type question struct {
	Workload workload `json:"workload"`
	Input    string   `json:"input"`
	Way      string   `json:"way"`
	Seconds  float64  `json:"seconds"`
	Output   string   `json:"output"`
}

// startPeer runs script in the first Python that has module. A distribution's
// packages are seen only by its own Python, which may not be first on the path.
func startPeer(module, script string, args ...string) (*peer, error) {
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		const probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))"
		if exec.Command(python, "-c", probe, module).Run() != nil {
			continue
		}
		p := &peer{name: module, cmd: exec.Command(python, append([]string{"-c", withServe, serveScript, script}, args...)...)}
		p.cmd.Stderr = os.Stderr
		in, errIn := p.cmd.StdinPipe()
		out, errOut := p.cmd.StdoutPipe()
		if err := errors.Join(errIn, errOut, p.cmd.Start()); err != nil {
			return nil, err
		}
		p.in, p.replies = in, json.NewDecoder(out)
		if err := p.read(&p.name); err != nil {
			p.close()
			return nil, err
		}
		return p, nil
	}
	return nil, fmt.Errorf("the Python package %s is %w", module, errNoPeer)
}

func (p *peer) read(result any) error {
	reply := struct {
		Result any
		Error  string
	}{Result: result}
	if err := p.replies.Decode(&reply); err != nil {
		return fmt.Errorf("%s gave no answer: %w", p.name, err)
	}
	if reply.Error != "" {
		return fmt.Errorf("%s: %s", p.name, strings.TrimSpace(reply.Error))
	}
	return nil
}

func (p *peer) ask(q, result any) error {
	if err := json.NewEncoder(p.in).Encode(q); err != nil {
		return fmt.Errorf("%s: %w", p.name, err)
	}
	return p.read(result)
}

// timing is a side that gives the peer's input items a second.
func (p *peer) timing(q question) side {
	return func(d time.Duration) (rate float64, _ error) {
		q.Seconds = d.Seconds()
		err := p.ask(q, &rate)
		return rate, err
	}
}

// tune returns q with the peer's fastest way.
func (p *peer) tune(q question, d time.Duration) (_ question, err error) {
	var ways []string
	if err := p.ask(q, &ways); err != nil {
		return q, err
	}
	if q.Way = ways[0]; len(ways) > 1 {
		q.Way, err = fastest(d, ways, func(way string) side { q.Way = way; return p.timing(q) })
	}
	return q, err
}

func (p *peer) close() {
	if p != nil {
		_ = p.in.Close()
		_ = p.cmd.Wait() // its faults have been reported as replies
	}
}
