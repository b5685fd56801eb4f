//go:build linux

package main

import (
	"bufio"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
)

func (n *remoteNode) says(text string, times int) {
	n.Helper()
	n.eventually(text, func() bool { return strings.Count(n.read(n.log), text) >= times })
}

func TestOnlyItsUserGetsIntoAnEmbeddedServer(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	hub := f.remoteNode("hub", anyPort, "--embed")
	token := os.Getenv("XDG_CONFIG_HOME") + "/flowrun/nats-token"
	wantParts(t, f.read(hub.log), token)
	if info, err := os.Stat(token); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the token's file: %v, %v", info, err)
	}
	wantParts(t, f.command("nodes", "--nats", hub.url).ends(0).stdout.String(), "hub")

	other := func(args ...string) *process {
		p := f.command(args...)
		p.Env = append(os.Environ(), "XDG_CONFIG_HOME="+f.dir)
		return p
	}
	other("nodes", "--nats", hub.url).ends(2, "Authorization Violation", "--nats-token-file")
	other("nodes", "--nats", hub.url, "--nats-token-file", token).ends(0)
	f.must(os.Mkdir(f.path("flowrun"), 0o700))
	f.must(os.WriteFile(f.path("flowrun/nats-token"), []byte("known"), 0o600))
	f.must(os.Chmod(f.path("flowrun/nats-token"), 0o644))
	other("node", "--embed", "--nats", anyPort).ends(2, "other users have access")
}

func TestANodeComesBackAfterItWasRefused(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "a", "first", "b", "second", "own", "first")
	hub := f.remoteNode("hub", anyPort, "--embed", "--nats-token-file", "a")
	roof := f.remoteNode("roof", hub.url, "--nats-token-file", "own")
	restart := func(token string) {
		hub.kill()
		hub = f.remoteNode("hub", hub.url, "--embed", "--nats-token-file", token)
	}
	restart("b")
	roof.says("lost the NATS server at "+hub.url, 1)
	roof.says("refuses the credentials", 1)
	restart("a")
	roof.says("is back", 1)
	restart("b")
	f.must(os.WriteFile(f.path("own"), []byte("second"), 0o600))
	roof.says("is back", 2)
	wantParts(t, f.command("nodes", "--nats", hub.url, "--nats-token-file", "b").ends(0).stdout.String(), "roof")
}

// The client library gives up on a server that sends an error which it does not know.
func TestANodeComesBackAfterAFatalError(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.must(err)
	defer listener.Close()
	accepted := make(chan net.Conn, 1)
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		accepted <- conn
		_, _ = io.WriteString(conn, `INFO {"max_payload":65536,"headers":true,"proto":1}`+"\r\n")
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			if lines.Text() == "PING" {
				_, _ = io.WriteString(conn, "PONG\r\n")
			}
		}
	}()
	roof := f.remoteNode("roof", listener.Addr().String())
	roof.says("demands no credentials", 1)
	f.must(listener.Close())
	conn := <-accepted
	defer conn.Close()
	_, err = io.WriteString(conn, "-ERR 'Out Of Order'\r\n")
	f.must(err)
	roof.says("Out Of Order", 1)
	f.remoteNode("hub", roof.url, "--embed")
	roof.says("is ready", 2)
}

func TestARunNamesAServerThatIsFrozen(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "antenna/in.u8", randomText(1<<20), "t.yaml", pacedAcrossNodes)
	server := f.remoteNode("server", anyPort, "--embed")
	f.remoteNode("antenna", server.url)
	f.remoteNode("gpu", server.url)
	log, err := os.Create(f.path("run.log"))
	f.must(err)
	defer log.Close()
	run := &remoteNode{process: f.command("t.yaml", "--nats", server.url, "--set", "repeat=true"), log: "run.log"}
	run.Stderr = log
	f.must(run.Start())
	defer run.kill()
	f.await("gpu/out.u8", 1)
	f.must(server.Process.Signal(syscall.SIGSTOP))
	run.says("lost the NATS server at "+server.url, 1)
}
