//go:build linux

package main

import (
	"io"
	"math/rand/v2"
	"net"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"
)

// remoteNode is a process of flowrun node, whose root is the folder with its name.
type remoteNode struct {
	*process
	url, log string
}

const anyPort = "nats://127.0.0.1:0"

func (f folder) remoteNode(name, url string, args ...string) *remoteNode {
	f.Helper()
	f.must(os.MkdirAll(f.path(name), 0o777))
	n := &remoteNode{process: f.command(append([]string{"node", "--name", name, "--root", name, "--nats", url}, args...)...), log: name + ".log"}
	log, err := os.Create(f.path(n.log))
	f.must(err)
	defer log.Close()
	n.Stderr, n.Env = log, append(os.Environ(), "TMPDIR="+f.dir)
	f.must(n.Start())
	f.Cleanup(n.kill)
	f.eventually("node "+name+" to be ready", func() bool { return strings.Contains(f.read(n.log), "is ready") })
	n.url = regexp.MustCompile(`(nats|tls)://127.0.0.1:\d+`).FindString(f.read(n.log))
	return n
}

func (n *remoteNode) kill() { _, _ = n.Process.Kill(), n.Wait() }

func (f folder) eventually(what string, done func() bool) {
	f.Helper()
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > patience {
			f.Fatal("waited in vain for " + what)
		}
	}
}

func (f folder) sizeOf(name string) int64 {
	if info, err := os.Stat(f.path(name)); err == nil {
		return info.Size()
	}
	return 0
}

func randomText(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	return string(data)
}

// cable is a link to a server that a test can cut.
type cable struct {
	url   string
	mu    sync.Mutex
	down  bool
	conns []net.Conn
}

func (f folder) cableTo(url string) *cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.must(err)
	c := &cable{url: "nats://" + listener.Addr().String()}
	f.Cleanup(func() { _ = listener.Close(); c.set(true) })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", strings.TrimPrefix(url, "nats://"))
			if err != nil {
				_ = near.Close()
				continue
			}
			c.mu.Lock()
			if c.conns = append(c.conns, near, far); c.down {
				_, _ = near.Close(), far.Close()
			}
			c.mu.Unlock()
			go func() { _, _ = io.Copy(near, far); _ = near.Close() }()
			go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
		}
	}()
	return c
}

// set breaks the connections that there are, with what is in them.
func (c *cable) set(down bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.conns {
		_ = conn.(*net.TCPConn).SetLinger(0)
		_ = conn.Close()
	}
	c.down, c.conns = down, nil
}
