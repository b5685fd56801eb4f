package message

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/syntax/variables"
)

const (
	mostPacketBytes = 64 << 20
	usualBurstBytes = 8 << 20
)

// StreamToPackets cuts a stream into packets, by length or by burst labels.
type StreamToPackets struct {
	In  flow.Input
	Out flow.MessageOut `doc:"Packets."`

	Items    int            `param:"items,live" min:"1" doc:"Items in a packet, up to 64 MiB. With bursts it is the most, 8 MiB when absent."`
	Bursts   bool           `param:"bursts" default:"false" doc:"Make a packet of each burst."`
	Metadata map[string]any `param:"metadata,live" doc:"Entries to add to each packet's metadata."`

	stream   flow.Stream
	length   int
	metadata map[string]any
	packet   flow.Packet // its Type is 0 until it has an item
	inBurst  bool
}

// Setup checks the length.
func (b *StreamToPackets) Setup(s *flow.Setup) error {
	size := s.In[0].Type.Size()
	switch {
	case b.Items == 0 && !b.Bursts:
		return &flow.Error{Param: "items", Message: "nothing says where a packet ends", Hint: "add items: N, or bursts: true"}
	case b.Items > max(1, mostPacketBytes/size):
		return &flow.Error{Param: "items", Message: fmt.Sprintf("%d items of %s are over the limit of 64 MiB a packet", b.Items, s.In[0].Type), Hint: "use shorter packets"}
	}
	b.stream, b.length = s.In[0], cmp.Or(b.Items, max(1, usualBurstBytes/size))
	b.metadata, _ = variables.Typed(b.Metadata).(map[string]any)
	return nil
}

// Work takes the items in runs, each of which ends before the next label's item or with a burst.
func (b *StreamToPackets) Work(env *flow.Env) error {
	if b.packet.Type != b.stream.Type || b.held() >= b.length { // after a live change
		b.send()
	}
	labels, first, size := b.In.Labels(), b.In.Index(), b.stream.Type.Size()
	offset := func(l flow.Label) int { return int(max(l.Index, first) - first) }
	for at := 0; at < b.In.Len(); {
		here := 0
		for here < len(labels) && offset(labels[here]) <= at {
			here++
		}
		own, end := labels[:here], b.In.Len()
		if labels = labels[here:]; len(labels) > 0 {
			end = offset(labels[0])
		}
		start, starts := find(own, flow.LabelBurstStart)
		_, ends := find(own, flow.LabelBurstEnd)
		if b.Bursts && starts {
			b.send()
			b.inBurst = true
		}
		if b.Bursts && !b.inBurst {
			env.Count("outside_bursts", uint64(end-at))
			at = end
			continue
		}
		if b.packet.Type == 0 {
			b.begin(first+uint64(at), start)
		}
		if end = min(end, at+b.length-b.held()); b.Bursts && ends {
			end, b.inBurst = at+1, false
		}
		b.label(own)
		b.packet.Payload, at = append(b.packet.Payload, b.In.Bytes()[at*size:end*size]...), end
		if full := b.held() == b.length; full || b.Bursts && ends {
			if b.send(); b.inBurst {
				env.Count("split_bursts", 1)
			}
		}
	}
	return nil
}

func find(labels []flow.Label, key string) (value any, found bool) {
	for _, l := range labels {
		if l.Key == key {
			return l.Value, true
		}
	}
	return nil, false
}

func (b *StreamToPackets) held() int { return len(b.packet.Payload) / b.stream.Type.Size() }

func (b *StreamToPackets) begin(index uint64, start any) {
	metadata := map[string]any{}
	if entries, ok := start.(map[string]any); ok && b.Bursts {
		maps.Copy(metadata, entries)
	}
	if metadata["index"] = index; b.stream.Rate != 0 {
		metadata[flow.LabelRate] = b.stream.Rate
	}
	if b.stream.Frequency != 0 {
		metadata[flow.LabelFrequency] = b.stream.Frequency
	}
	maps.Copy(metadata, b.metadata)
	if b.packet = (flow.Packet{Type: b.stream.Type, Metadata: metadata}); !b.Bursts {
		b.packet.Payload = make([]byte, 0, b.length*b.stream.Type.Size())
	}
}

// label puts labels on the packet's next item.
func (b *StreamToPackets) label(labels []flow.Label) {
	for _, l := range labels {
		l.Index = uint64(b.held())
		b.packet.Labels = append(b.packet.Labels, l)
	}
}

func (b *StreamToPackets) send() {
	if b.packet.Type != 0 {
		b.Out.Send(b.packet)
	}
	b.packet = flow.Packet{}
}

// Flush sends the last, short packet.
func (b *StreamToPackets) Flush(*flow.Env) error {
	b.label(b.In.Labels())
	b.send()
	return nil
}
