package pothos

import (
	"cmp"
	"slices"

	"github.com/flowrun/flowrun/flow"
)

// part is a block of ours.
type part struct {
	name, comment string
	params        mapping // type first
	pos           flow.Position
}

// port is a part's port; its name is empty where the part has only one.
type port struct {
	part *part
	name string
}

type edge struct {
	from, to port
	pos      flow.Position
}

// param makes a parameter from a value, or from plain data.
func param(key string, data any) entry {
	switch d := data.(type) {
	case value:
		return entry{key, d}
	case int:
		return entry{key, number(float64(d))}
	case float64:
		return entry{key, number(d)}
	case flow.Type:
		data = d.String()
	}
	return entry{key, value{data: data}}
}

func (p *part) set(key string, data any) { p.params = append(p.params, param(key, data)) }

func (p *part) because(comment string) *part {
	p.comment = comment
	return p
}

// add makes a part. The one with no suffix has the block's own name.
func (b *block) add(suffix, blockType string, params ...entry) *part {
	name := b.name
	if suffix != "" {
		name = b.partNames.claim(b.name+"_"+suffix, "b")
	}
	b.spend(10, b.pos)
	p := &part{name: name, params: append(mapping{param("type", blockType)}, params...), pos: b.pos}
	b.parts = append(b.parts, p)
	return p
}

// chain is parts in a row, which may be none.
type chain struct {
	*block
	first, last port
}

func (c *chain) join(in, out port) {
	if c.first.part == nil {
		c.first = in
	} else {
		c.link(c.last, in)
	}
	c.last = out
}

func (c *chain) then(suffix, blockType string, params ...entry) *part {
	p := c.add(suffix, blockType, params...)
	c.join(port{part: p}, port{part: p})
	return p
}

func (b *block) link(from, to port) { b.edges = append(b.edges, edge{from, to, b.pos}) }

// gives states the stream of output 0.
func (b *block) gives(s stream) { b.streams["0"] = s }

// in returns what is known of the stream at an input.
func (b *block) in(input string) stream {
	if len(b.feeds[input]) == 0 {
		return stream{}
	}
	e := b.feeds[input][0].from
	from := b.byID[e.id]
	from.write()
	return from.streams[e.port]
}

func (m *importer) translate() {
	for _, b := range m.blocks {
		b.name = m.partNames.claim(b.id, "b")
	}
	for _, b := range m.blocks {
		b.write()
	}
}

// write makes the block's parts, after those of the blocks that feed it.
func (b *block) write() {
	if b.started || b.sends() || b.left < 0 {
		return
	}
	b.started, b.inputs, b.outputs, b.streams = true, map[string][]port{}, map[string]port{}, map[string]stream{}
	switch {
	case b.kind == nil:
		b.missingf(b.pos, "the block %s", b)
		b.absent = true
		return
	case b.kind.role == display:
		return
	case !b.wired:
		b.notef(b.pos, "%s is connected to nothing, so it is left out", b)
		return
	}
	b.checkFields()
	var own flow.Type
	if _, ok := b.given["dtype"]; ok {
		own = b.dtype()
		b.gives(stream{item: own}) // for a loop that comes back here
	}
	in := b.in("0")
	b.gives(stream{cmp.Or(own, in.item), in.rate})
	c := &chain{block: b}
	if b.kind.write(c); b.absent {
		b.edges = slices.DeleteFunc(b.edges, func(e edge) bool { return e.pos == b.pos })
		b.parts = nil
		return
	}
	b.passes = len(b.parts) == 0
	if c.first.part == nil {
		return
	}
	if b.kind.role != source && b.inputs["0"] == nil {
		b.inputs["0"] = []port{c.first}
	}
	if b.kind.role != sink {
		b.outputs["0"] = c.last
	}
}

// connect makes the edges of the wires.
func (m *importer) connect() {
	read := map[port]bool{}
	for _, w := range m.wires {
		to := m.byID[w.to.id]
		if to.passes && w.to.port == "0" {
			continue
		}
		from, ok := m.origin(w)
		if !ok || to.absent {
			if !to.isDisplay() {
				m.notef(w.pos, "the connection %s -> %s is left out", w.from, w.to)
			}
			continue
		}
		for _, in := range to.entrance(w, from) {
			m.edges, read[from] = append(m.edges, edge{from, in, w.pos}), true
		}
	}
	for _, b := range m.blocks {
		for _, name := range sortedKeys(b.outputs) {
			if out := b.outputs[name]; !read[out] && !b.absent && !out.sendsMessages() {
				b.link(out, port{part: b.add("unused", "null_sink").because("nothing reads this output")})
			}
		}
		if b.isDisplay() && len(b.parts) == 0 {
			m.notef(b.pos, "%s only shows something, and is left out", b)
		}
	}
}

func (b *block) isDisplay() bool { return b.kind != nil && b.kind.role == display }

func (p port) sendsMessages() bool {
	blockType := p.part.params[0].data
	return blockType == "probe" || blockType == "stream_to_packets"
}

// origin finds the output behind a wire, looking through blocks that change nothing.
func (m *importer) origin(w wire) (port, bool) {
	for m.spend(1, w.pos) {
		b := m.byID[w.from.id]
		if b.passes && w.from.port == "0" && len(b.feeds["0"]) == 1 {
			w = b.feeds["0"][0]
			continue
		}
		out, ok := b.outputs[w.from.port]
		switch {
		case b.absent:
		case b.passes && w.from.port == "0":
			m.report.Addf(b.pos, "connect exactly one output to it", "the input of %s has %d connections", b, len(b.feeds["0"]))
		case !ok:
			m.missingf(w.pos, "the output or signal %q of %s", w.from.port, b)
		}
		return out, ok && !b.absent
	}
	return port{}, false
}

// entrance returns the ports that a wire into the block ends at.
func (b *block) entrance(w wire, from port) []port {
	if !b.isDisplay() {
		if b.inputs[w.to.port] == nil {
			b.missingf(w.pos, "the input or running slot %q of %s", w.to.port, b)
		}
		return b.inputs[w.to.port]
	}
	suffix := ""
	if len(b.parts) > 0 {
		suffix = w.to.port
	}
	if from.sendsMessages() {
		return []port{{part: b.add(suffix, "message_print", param("prefix", b.id+": "))}}
	}
	return []port{{part: b.add(suffix, "null_sink").because("was " + b.path + ": probe this edge in the browser page")}}
}
