package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
)

// host runs the parts that controllers send to a node.
type host struct {
	*Node
	info Info

	mu      sync.Mutex
	parts   map[string]*hosted // by run; nil for one that is over
	closing bool
	active  sync.WaitGroup
}

type hosted struct {
	*part
	silence
	released func()
}

// Serve is the [Service] that lists the node and runs parts of graphs.
func Serve(ctx context.Context, node *Node) error {
	h := &host{Node: node, parts: map[string]*hosted{}}
	h.describe()
	if others, err := Discover(ctx, node.Bus, 500*time.Millisecond, node.Name); err != nil {
		return err
	} else if other := find(others, node.Name); other != nil {
		return &flow.Error{Message: fmt.Sprintf("there is already a node %q, on %s", other.Name, other.Host), Hint: "choose another --name"}
	}
	// Calls are answered while the parts drain.
	serving, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	a := &answerer{bus: node.Bus, handle: h.handle}
	calls, errCalls := node.Bus.Subscribe(nodeSubject+h.info.ID, func(m *nats.Msg) { go a.serve(serving, m) })
	listing, errListing := node.Bus.Subscribe(discoverySubject, h.list)
	if err := errors.Join(errCalls, errListing, node.Bus.Flush()); err != nil {
		return err
	}
	node.Logger.Info(called(node.Name)+" is ready", "nats", node.Bus.URL(), "root", node.Root.Dir())
	<-ctx.Done()
	_ = listing.Unsubscribe() // both fail only on a closed connection
	h.close()
	_ = calls.Unsubscribe()
	return nil
}

func (h *host) describe() {
	h.info = Info{
		Name: h.Name, ID: rand.Text(), Protocol: protocol, Server: h.Bus.Embedded(), Root: h.Root.Dir(), Cores: runtime.GOMAXPROCS(0),
		Devices: []string{}, Radios: radioDrivers(), Plugins: append([]string{}, h.Plugins...),
	}
	h.info.Host, _ = os.Hostname() // it is only shown
	devices, _ := dma.List()       // a node needs none
	for _, d := range devices {
		h.info.Devices = append(h.info.Devices, d.ID+" "+d.Name)
	}
}

func (h *host) list(m *nats.Msg) {
	info := h.info
	h.mu.Lock()
	for _, p := range h.parts {
		if p != nil {
			info.Runs++
		}
	}
	h.mu.Unlock()
	if data, err := json.Marshal(info); err == nil {
		_ = m.Respond(data) // who has not heard asks again
	}
}

func (h *host) handle(ctx context.Context, q *request) *reply {
	h.mu.Lock()
	p, known := h.parts[q.Run]
	if !known && !h.closing && q.Verb != releaseVerb && q.Patience > 0 {
		p = h.adopt(q)
	}
	h.mu.Unlock()
	if p == nil {
		return &reply{Gone: true}
	}
	if p.heard(); q.Verb == releaseVerb {
		p.release()
		p.released()
		return &reply{}
	}
	return p.handle(ctx, q)
}

// adopt keeps a new part until it is released or its controller has died.
func (h *host) adopt(q *request) *hosted {
	ctx, released := context.WithCancel(context.Background())
	log := new(journal)
	p := &hosted{part: newPart(h.Bus, log.logger()), released: released}
	p.node, p.journal, h.parts[q.Run] = h.Node, log, p
	h.active.Go(func() {
		err := p.watch(ctx, h.Bus, q.Patience, false)
		if errors.Is(err, errSilent) {
			err = errors.New("its controller has gone")
		}
		if err != nil {
			p.fail(err) // a controller that comes back must not take the part for done
		}
		p.release()
		if p.deleteEdges(); err != nil {
			h.Logger.Warn("a run was ended: " + err.Error())
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.parts[q.Run] = nil
		time.AfterFunc(2*serverPatience, func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			delete(h.parts, q.Run)
		})
	})
	return p
}

// close fails the runs, and gives them a moment to drain.
func (h *host) close() {
	h.mu.Lock()
	h.closing = true
	for _, p := range h.parts {
		if p != nil {
			p.fail(errors.New("the node was told to stop"))
			defer time.AfterFunc(drainTime, p.released).Stop()
		}
	}
	h.mu.Unlock()
	h.active.Wait()
}
