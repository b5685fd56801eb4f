package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/flowrun/flowrun/internal/cluster/bus"
)

// Info is what a node says of itself.
type Info struct {
	Name     string   `json:"name"`
	ID       string   `json:"id"` // of its process
	Host     string   `json:"host"`
	Protocol int      `json:"protocol"`
	Server   bool     `json:"server"` // it runs the NATS server
	Root     string   `json:"root"`
	Cores    int      `json:"cores"`
	Devices  []string `json:"devices"`
	Radios   []string `json:"radios"`
	Plugins  []string `json:"plugins"`
	Runs     int      `json:"runs"`
}

// Discover returns the nodes that answer within wait, by name. It returns
// sooner once it has all those that are wanted, if any are, or where the server
// knows that there is none.
func Discover(ctx context.Context, b *bus.Bus, wait time.Duration, wanted ...string) ([]Info, error) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	inbox, answers := b.NewInbox(), make(chan *nats.Msg, 4096)
	sub, err := b.ChanSubscribe(inbox, answers)
	if err != nil {
		return nil, err
	}
	defer sub.Unsubscribe() //nolint:errcheck // it fails only on a closed connection
	if err := b.PublishRequest(discoverySubject, inbox, nil); err != nil {
		return nil, fmt.Errorf("cannot ask for the nodes: %w", err)
	}
	nodes := []Info{}
	missing := func(name string) bool { return find(nodes, name) == nil }
	for ctx.Err() == nil && (len(wanted) == 0 || slices.ContainsFunc(wanted, missing)) {
		select {
		case <-ctx.Done():
		case m := <-answers:
			var info Info
			if len(m.Data) == 0 {
				cancel()
			} else if json.Unmarshal(m.Data, &info) == nil {
				nodes = append(nodes, info)
			}
		}
	}
	slices.SortFunc(nodes, func(a, b Info) int { return cmp.Compare(a.Name, b.Name) })
	return nodes, nil
}

func find(nodes []Info, name string) *Info {
	if i := slices.IndexFunc(nodes, func(n Info) bool { return fold(n.Name) == fold(name) }); i >= 0 {
		return &nodes[i]
	}
	return nil
}
