package message

import (
	"fmt"
	"slices"

	"github.com/flowrun/flowrun/flow"
)

// PacketsToStream joins packets into a stream.
type PacketsToStream struct {
	In  flow.MessageIn `doc:"Packets."`
	Out flow.Output

	Format    flow.Type `param:"format,required" doc:"The packets' item type."`
	Rate      float64   `param:"rate" unit:"Hz" min:"0" doc:"Items a second, until a packet says otherwise."`
	Frequency float64   `param:"frequency" unit:"Hz" doc:"Centre frequency, until a packet says otherwise."`
	Bursts    bool      `param:"bursts" default:"false" doc:"Label each packet's ends, where it has no such labels: burst_start, whose value is the metadata, and burst_end."`

	rest   []byte             // of the packet in hand
	stated map[string]float64 // the rate and frequency that readers believe
}

// Setup states the stream.
func (b *PacketsToStream) Setup(s *flow.Setup) error {
	if b.Format == 0 {
		return &flow.Error{Param: "format", Message: `the parameter "format" is missing`, Hint: "add format, as in format: cf32"}
	}
	s.Out[0], s.Variable = flow.Stream{Type: b.Format, Rate: b.Rate, Frequency: b.Frequency}, true
	return nil
}

// Open starts from the stated stream.
func (b *PacketsToStream) Open(*flow.Env) error {
	b.stated = map[string]float64{flow.LabelRate: b.Rate, flow.LabelFrequency: b.Frequency}
	return nil
}

// Work fills the room from the packets that have come.
func (b *PacketsToStream) Work(*flow.Env) (err error) {
	room, size, filled := b.Out.Bytes(), b.Format.Size(), 0
	for err == nil && filled < len(room) && (len(b.rest) > 0 || b.In.Len() > 0) {
		if len(b.rest) == 0 {
			message, _ := b.In.Next()
			err = b.begin(message, filled/size)
		}
		n := copy(room[filled:], b.rest)
		b.rest, filled = b.rest[n:], filled+n
	}
	b.Out.Produce(filled / size)
	return err
}

// begin takes up a packet whose first item goes at offset.
func (b *PacketsToStream) begin(message any, offset int) error {
	p, err := b.packet(message)
	if err != nil {
		return err
	}
	labelled := func(key string) bool {
		return slices.ContainsFunc(p.Labels, func(l flow.Label) bool { return l.Key == key })
	}
	for _, key := range []string{flow.LabelRate, flow.LabelFrequency} {
		restated := slices.ContainsFunc(p.Labels, func(l flow.Label) bool { return l.Key == key && l.Index == 0 })
		if value, ok := p.Metadata[key].(float64); ok && value != b.stated[key] && !restated {
			b.Out.Label(offset, key, value)
			b.stated[key] = value
		}
	}
	items := len(p.Payload) / b.Format.Size()
	if b.Bursts && items > 0 && !labelled(flow.LabelBurstStart) {
		b.Out.Label(offset, flow.LabelBurstStart, p.Metadata)
	}
	for _, l := range p.Labels {
		b.Out.Label(offset+int(min(l.Index, uint64(items))), l.Key, l.Value)
		if value, ok := l.Value.(float64); ok && (l.Key == flow.LabelRate || l.Key == flow.LabelFrequency) {
			b.stated[l.Key] = value
		}
	}
	if b.Bursts && items > 0 && !labelled(flow.LabelBurstEnd) {
		b.Out.Label(offset+items-1, flow.LabelBurstEnd, nil)
	}
	b.rest = p.Payload
	return nil
}

func (b *PacketsToStream) packet(message any) (p flow.Packet, _ error) {
	switch m := message.(type) {
	case flow.Packet:
		p = m
	case []byte:
		p = flow.Packet{Type: flow.U8, Payload: m}
	case string:
		p = flow.Packet{Type: flow.U8, Payload: []byte(m)}
	default:
		return p, &flow.Error{Message: fmt.Sprintf("it takes packets, but was sent a %T", message), Hint: "stream_to_packets makes them"}
	}
	switch {
	case p.Type != b.Format:
		return p, &flow.Error{Param: "format", Message: fmt.Sprintf("a packet of %s came for a stream of %s", p.Type, b.Format), Hint: "make the two agree"}
	case len(p.Payload)%b.Format.Size() != 0:
		return p, fmt.Errorf("a packet of %d bytes is no whole number of %s items", len(p.Payload), b.Format)
	}
	return p, nil
}
