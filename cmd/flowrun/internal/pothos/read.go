package pothos

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/flow"
)

// wire joins a port to a port, or a signal to a slot.
type wire struct {
	from, to end
	pos      flow.Position
}

type end struct{ id, port string }

func (e end) String() string { return e.id + "[" + e.port + "]" }

func (m *importer) read(root *node) {
	m.define(root.get("globals"), m.globals, "", "")
	switch pages := root.get("pages"); {
	case root.isList():
		m.readDesign(root)
	case pages != nil:
		m.readDesign(pages)
	case root.get("blocks").isList():
		m.readTopology(root)
	default:
		m.report.Addf(root.pos, `a Pothos file has a list of "blocks" or of "pages"`, "this is not a Pothos topology or design")
	}
}

// items returns the elements of what must be a list, if it is there.
func (m *importer) items(n *node) []*node {
	if n.isList() {
		return n.items
	}
	if n != nil && n.token != nil {
		m.report.Addf(n.pos, "write it as [ … ]", "this must be a list")
	}
	return nil
}

// value evaluates n. As in Pothos, text that is not an expression is itself.
func (m *importer) value(n *node, s *scope) value {
	var v value
	switch text, isText := n.token.(string); {
	case n.isList():
		items := make([]value, len(n.items))
		for i, item := range n.items {
			items[i] = m.value(item, s)
		}
		v = list(items)
	case n.isObject():
		entries := make(mapping, len(n.items))
		for i, item := range n.items {
			entries[i] = entry{n.keys[i], m.value(item, s)}
			v.size += 1 + entries[i].size + len(n.keys[i])/32
		}
		v.data = entries
	case n.token != nil && m.left >= 0:
		var err error
		if !isText {
			text = n.text()
		}
		if v, err = evaluate(text, s, &m.left); err != nil {
			v = value{data: text, cause: err, size: len(text) / 32}
		}
		m.spend(0, n.pos)
	}
	v.pos = n.pos
	return v
}

// define declares globals, or the locals of a block, in order.
func (m *importer) define(n *node, s *scope, prefix, comment string) {
	add := func(name string, n *node) {
		if m.report.Full() {
			return
		}
		s.names[name] = m.declare(prefix+name, comment, m.value(n, s))
	}
	if n.isObject() {
		for i, name := range n.keys {
			add(name, n.items[i])
		}
		return
	}
	for _, item := range m.items(n) {
		if item.get("name").text() == "" || item.get("value") == nil {
			m.report.Addf(item.pos, `write it as {"name": …, "value": …}`, "a variable needs a name and a value")
			continue
		}
		add(item.get("name").text(), item.get("value"))
	}
}

// addBlock returns nil after a fault.
func (m *importer) addBlock(n *node) *block {
	b := &block{importer: m, id: n.get("id").text(), path: n.get("path").text(), pos: n.pos}
	b.given, b.feeds = map[string]value{}, map[string][]wire{}
	if b.id == "" || b.path == "" {
		m.report.Addf(n.pos, "give it both", "a block needs an id and a path")
		return nil
	}
	if len(m.blocks) >= mostObjects {
		m.report.Addf(n.pos, "split the design", "the file is over the limit of %d blocks", mostObjects)
		return nil
	}
	b.pos, b.kind = n.get("id").pos, kindOf(b.path)
	if earlier := m.byID[b.id]; earlier != nil {
		m.notef(earlier.pos, "%s is replaced by the block with the same id on line %d", earlier, b.pos.Line)
		earlier.disabled = true
	}
	m.blocks, m.byID[b.id] = append(m.blocks, b), b
	return b
}

func (m *importer) addWire(w wire) {
	if len(m.wires) >= mostObjects {
		m.report.Addf(w.pos, "split the design", "the file is over the limit of %d connections", mostObjects)
		return
	}
	m.wires = append(m.wires, w)
}

func (m *importer) readTopology(root *node) {
	if pools := root.get("threadPools"); pools.isObject() {
		for i, name := range pools.keys {
			m.notef(pools.items[i].pos, "the thread pool %q is left out: flowrun places threads itself", name)
		}
	}
	for _, n := range m.items(root.get("blocks")) {
		b := m.addBlock(n)
		if b == nil {
			continue
		}
		locals := newScope(m.globals)
		m.define(n.get("locals"), locals, b.id+"_", "a local of "+b.id)
		values := func(nodes []*node) (values []value) {
			for _, arg := range nodes {
				values = append(values, m.value(arg, locals))
			}
			return values
		}
		b.construct(values(m.items(n.get("args"))))
		for _, call := range m.items(n.get("calls")) {
			if !call.isList() || len(call.items) == 0 {
				m.report.Addf(call.pos, `write it as ["setRate", 1e6]`, "a call is a list of a method and its arguments")
				continue
			}
			b.call(call.items[0].text(), values(call.items[1:]), call.pos)
		}
	}
	for _, n := range m.items(root.get("connections")) {
		if !n.isList() || len(n.items) != 4 {
			m.report.Addf(n.pos, `write it as ["source", 0, "sink", 0]`, "a connection is a list of four")
			continue
		}
		m.addWire(wire{end{n.items[0].text(), n.items[1].text()}, end{n.items[2].text(), n.items[3].text()}, n.pos})
	}
}

// nets are the named nets of a design.
type nets struct {
	breakers map[string]string // each one's net, by id
	off      map[string]bool   // the ids of disabled breakers
	wires    map[string][]wire // by the net that they leave
}

func (m *importer) readDesign(pages *node) {
	nets := nets{map[string]string{}, map[string]bool{}, map[string][]wire{}}
	var connections []*node
	for _, page := range m.items(pages) {
		for _, n := range m.items(page.get("graphObjects")) {
			disabled := n.get("enabled").text() == "false"
			switch what, id := n.get("what").text(), n.get("id").text(); {
			case what == "Block":
				m.readObject(n, disabled)
			case what == "Breaker" && disabled:
				nets.off[id] = true
			case what == "Breaker":
				nets.breakers[id] = n.get("nodeName").text()
			case what == "Connection" && !disabled:
				connections = append(connections, n)
			case what != "Connection" && what != "Widget":
				m.notef(n.pos, "the object %q of kind %q is left out", id, what)
			}
		}
	}
	var starts []wire
	for _, n := range connections {
		for _, w := range m.wiresOf(n) {
			if net, ok := nets.breakers[w.from.id]; ok {
				nets.wires[net] = append(nets.wires[net], w)
			} else {
				starts = append(starts, w)
			}
		}
	}
	for _, w := range starts {
		m.follow(w, nets, map[string]bool{})
	}
}

func (m *importer) readObject(n *node, disabled bool) {
	b := m.addBlock(n)
	if b == nil {
		return
	}
	if b.disabled = disabled; disabled {
		m.notef(b.pos, "%s is disabled, so it is left out with its wires", b)
		return
	}
	if zone := n.get("affinityZone").text(); zone != "" && zone != "gui" {
		m.notef(b.pos, "the affinity zone %q of %s is left out: flowrun places threads itself", zone, b)
	}
	for _, p := range m.items(n.get("properties")) {
		if p.get("value") != nil {
			b.property(p.get("key").text(), m.value(p.get("value"), m.globals))
		}
	}
}

// wiresOf gives a wire for a stream, or one for each signal and its slot.
func (m *importer) wiresOf(n *node) []wire {
	w := wire{
		end{cmp.Or(n.get("outputId").text(), n.get("signalId").text()), n.get("outputKey").text()},
		end{cmp.Or(n.get("inputId").text(), n.get("slotId").text()), n.get("inputKey").text()},
		n.pos,
	}
	if n.get("signalId") == nil && n.get("slotId") == nil {
		return []wire{w}
	}
	var wires []wire
	for _, pair := range m.items(n.get("sigSlots")) {
		if !pair.isList() || len(pair.items) != 2 {
			m.report.Addf(pair.pos, `write it as ["valueChanged", "setGain"]`, "a signal and its slot are a list of two")
			continue
		}
		w.from.port, w.to.port = pair.items[0].text(), pair.items[1].text()
		wires = append(wires, w)
	}
	return wires
}

// follow adds w, or where it enters a net, a wire to each place that the net reaches.
func (m *importer) follow(w wire, nets nets, entered map[string]bool) {
	net, isBreaker := nets.breakers[w.to.id]
	switch {
	case nets.off[w.from.id] || nets.off[w.to.id]:
	case !isBreaker:
		m.addWire(w)
	case !entered[net] && m.left >= 0 && m.spend(len(nets.wires[net]), w.pos):
		entered[net] = true
		for _, out := range nets.wires[net] {
			m.follow(wire{w.from, out.to, out.pos}, nets, entered)
		}
	}
}

var (
	dtypeParts = map[string]string{
		"int8": "i8", "int16": "i16", "int32": "i32", "int64": "i64", "uint8": "u8", "uint16": "u16", "uint32": "u32", "uint64": "u64",
		"float32": "f32", "float64": "f64", "float": "f32", "double": "f64",
		"byte": "i8", "octet": "i8", "char": "i8", "schar": "i8", "uchar": "u8", "short": "i16", "sshort": "i16", "ushort": "u16",
		"int": "i32", "sint": "i32", "uint": "u32", "long": "i64", "ulong": "u64", "longlong": "i64", "ulonglong": "u64",
	}
	untyped = []string{"", "unspecified", "custom"}
)

// parseDType gives the zero type for an untyped port.
func parseDType(text string) (t flow.Type, ok bool) {
	name, dimension, isVector := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), ",")
	if slices.Contains(untyped, name) {
		return 0, true
	}
	name = cmp.Or(map[string]string{"complex64": "complex_float32", "complex128": "complex_float64"}[name], name)
	name, isComplex := strings.CutPrefix(name, "complex_")
	ours := dtypeParts[name]
	if ours == "" {
		return 0, false
	}
	if isComplex {
		ours = "c" + ours
	}
	if isVector && dimension != "1" {
		ours += "[" + dimension + "]"
	}
	err := t.UnmarshalText([]byte(ours))
	return t, err == nil
}
