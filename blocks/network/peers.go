package network

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/flowrun/flowrun/flow"
)

// delivery says which of a sink's peers get a chunk.
type delivery int

const (
	toAll     delivery = iota // and wait while there is none
	toPresent                 // and discard it while there is none
	toNext                    // in turn, and wait while there is none
)

var errStopped = errors.New("the run is stopping, and the peer takes nothing")

// peers are a sink's connections. The slowest sets the pace, so none misses an item.
type peers struct {
	log     *slog.Logger
	life    context.Context
	end     context.CancelFunc
	closer  func() error
	tasks   sync.WaitGroup
	arrived chan struct{}

	mu    sync.Mutex
	conns []*peer

	present []*peer
	turn    int
	unsent  uint64
}

type peer struct {
	*net.TCPConn
	quiet chan struct{} // closed once it will send no more
}

// newPeers outlives a stop, because the rest of the stream is still delivered.
func newPeers(env *flow.Env) *peers {
	p := &peers{log: env.Log, arrived: make(chan struct{}, 1), closer: func() error { return nil }}
	p.life, p.end = context.WithCancel(context.WithoutCancel(env.Context))
	return p
}

// gather takes on peers in the background. greet, if any, is their handshake.
func (p *peers) gather(address string, bind bool, greet func(context.Context, *net.TCPConn) error) error {
	next, closer, err := connector(p.life, address, bind)
	if err != nil {
		p.end()
		return err
	}
	p.closer = closer
	admit := func(conn *net.TCPConn) {
		if greet == nil {
			p.join(conn)
		} else if err := greet(p.life, conn); err == nil {
			<-p.join(conn).quiet
			p.remove(conn) // a ZeroMQ peer never closes only half of its socket
		} else if conn.Close(); p.life.Err() == nil {
			p.log.Warn(err.Error())
			time.Sleep(redial)
		}
	}
	p.tasks.Go(func() {
		for conn := next(); conn != nil; conn = next() {
			if bind {
				p.tasks.Go(func() { admit(conn) })
			} else {
				admit(conn)
			}
		}
	})
	return nil
}

// join discards what the peer sends: closing a socket that holds unread bytes
// resets it, which loses the end of the stream.
func (p *peers) join(conn *net.TCPConn) *peer {
	c := &peer{conn, make(chan struct{})}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		conn.Close()
	} else {
		p.conns = append(p.conns, c)
	}
	p.tasks.Go(func() {
		defer close(c.quiet)
		_, _ = io.Copy(io.Discard, conn) // the next write finds a broken connection
	})
	select {
	case p.arrived <- struct{}{}:
	default:
	}
	return c
}

func (p *peers) remove(conn *net.TCPConn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns = slices.DeleteFunc(p.conns, func(c *peer) bool { return c.TCPConn == conn })
	conn.Close()
}

// send writes the parts of a chunk of some items.
func (p *peers) send(env *flow.Env, how delivery, items int, parts ...[]byte) {
	for waited := false; p.unsent == 0; waited = true {
		p.mu.Lock()
		p.present = append(p.present[:0], p.conns...)
		p.mu.Unlock()
		chosen, sent := p.present, false
		if p.turn++; how == toNext && len(chosen) > 0 {
			chosen = chosen[p.turn%len(chosen):][:1]
		}
		for _, c := range chosen {
			switch err := p.write(env, c.TCPConn, parts...); {
			case errors.Is(err, errStopped):
				p.abandon(env, items)
				return
			case err != nil:
				env.Log.Info(fmt.Sprintf("%s has left", c.RemoteAddr()))
				p.remove(c.TCPConn)
			default:
				sent = true
			}
		}
		if !sent && how == toPresent {
			env.Count("items_unheard", uint64(items))
		}
		if sent || how == toPresent {
			return
		}
		if len(p.present) == 0 && !p.await(env, waited) {
			break
		}
	}
	p.abandon(env, items)
}

// await waits for a peer, and reports whether one came before the run stopped.
func (p *peers) await(env *flow.Env, again bool) bool {
	var note <-chan time.Time
	if !again {
		note = time.After(grace)
	}
	for {
		select {
		case <-p.arrived:
			return true
		case <-note:
			env.Log.Info("waiting for a receiver")
		case <-env.Context.Done():
			return false
		}
	}
}

func (p *peers) abandon(env *flow.Env, items int) {
	p.unsent += uint64(items)
	env.Count("items_unsent", uint64(items))
}

func (p *peers) write(env *flow.Env, conn *net.TCPConn, parts ...[]byte) error {
	if p.unsent > 0 {
		return errStopped
	}
	moved := time.Now()
	for _, part := range parts {
		for len(part) > 0 {
			if err := conn.SetWriteDeadline(time.Now().Add(stopCheck)); err != nil {
				return err
			}
			n, err := conn.Write(part)
			switch part = part[n:]; {
			case err != nil && !timedOut(err):
				return err
			case n > 0:
				moved = time.Now()
			case env.Context.Err() != nil && time.Since(moved) > grace:
				return errStopped
			}
		}
	}
	return nil
}

// close lets each peer read to the end before its socket goes.
func (p *peers) close() error {
	p.mu.Lock()
	p.end()
	conns := slices.Clone(p.conns)
	p.mu.Unlock()
	err := p.closer()
	for _, c := range conns {
		if c.CloseWrite() != nil || p.unsent > 0 || c.SetReadDeadline(time.Now().Add(grace)) != nil {
			c.Close()
		}
	}
	p.tasks.Wait()
	for _, c := range conns {
		c.Close()
	}
	if p.unsent > 0 {
		p.log.Warn(fmt.Sprintf("%d items were not sent, because no receiver took them before the run stopped", p.unsent))
	}
	return err
}
