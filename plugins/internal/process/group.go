package process

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"time"
)

// guardScript leads the plugin's process group. Its input closes when the host
// is done with the plugin or dies, even by SIGKILL. Being a process of its own,
// it also ends a plugin that is frozen, in any language, and its children.
const guardScript = `trap '' HUP INT TERM; read -r _; rm -rf -- "$1"; kill -s KILL 0`

// group is a plugin and its guard, as a runner for go-plugin. The group is not
// the terminal's, so Ctrl-C reaches only the host, which then drains.
type group struct {
	path      string
	env       []string
	folder    string // of the gRPC socket
	inherited []*os.File
	output    *output

	pid   int
	life  context.Context // ends once the group is gone and its output read
	end   context.CancelFunc
	state string // how the plugin ended
	kill  func()
}

func newGroup(path string, log *slog.Logger) *group {
	g := &group{path: path, output: newOutput(log)}
	g.life, g.end = context.WithCancel(context.Background())
	return g
}

func (g *group) Start(context.Context) error {
	guard := exec.Command("/bin/sh", "-c", guardScript, "flowrun-guard", g.folder)
	joinGroup(guard, 0)
	leash, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		return fmt.Errorf("start its guard: %w", err)
	}
	dismiss := func() {
		killGroup(guard.Process.Pid) // the guard is not yet waited for, so the number is still this group's
		leash.Close()
		_ = guard.Wait()
	}
	printed, pipe, err := os.Pipe()
	if err != nil {
		dismiss()
		return err
	}
	defer pipe.Close()
	// Its standard input is empty: the host's may carry samples.
	cmd := &exec.Cmd{Path: g.path, Args: []string{g.path}, Env: g.env, Stdout: pipe, Stderr: pipe, ExtraFiles: g.inherited}
	joinGroup(cmd, guard.Process.Pid)
	if err := cmd.Start(); err != nil {
		printed.Close()
		dismiss()
		return err
	}
	g.pid, g.kill = cmd.Process.Pid, func() { _ = cmd.Process.Kill() }
	read := make(chan struct{})
	go func() {
		defer close(read)
		g.output.follow(printed)
	}()
	go func() {
		_ = cmd.Wait()
		g.state = cmd.ProcessState.String()
		dismiss()
		// A child that has left the group may hold the pipe open.
		_ = printed.SetReadDeadline(time.Now().Add(500 * time.Millisecond))
		<-read
		printed.Close()
		g.end()
		g.output.announce.Close()
	}()
	return nil
}

func (g *group) endsWithin(d time.Duration) bool {
	select {
	case <-g.life.Done():
		return true
	case <-time.After(d):
		return false
	}
}

func (g *group) Kill(ctx context.Context) error {
	if g.pid != 0 {
		g.kill()
	}
	return g.Wait(ctx)
}

func (g *group) Wait(context.Context) error {
	if g.pid != 0 {
		<-g.life.Done()
	}
	return nil
}

func (g *group) ID() string {
	if g.pid == 0 {
		return ""
	}
	return fmt.Sprint(g.pid)
}

func (g *group) Name() string                  { return g.path }
func (g *group) Stdout() io.ReadCloser         { return g.output.handshake }
func (*group) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (*group) Diagnose(context.Context) string { return "" }

func (*group) PluginToHost(network, address string) (string, string, error) {
	if network != "unix" {
		return "", "", fmt.Errorf("it serves on %s, and must use a Unix socket", network)
	}
	return network, address, nil
}

func (*group) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
