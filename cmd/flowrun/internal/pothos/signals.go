package pothos

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flowrun/flowrun/internal/diag/suggest"
)

// foldSignals gives each slot the value that it gets when Pothos starts: from
// a widget, through any evaluators, or from a filter designer. Other wires are
// left for connect.
func (m *importer) foldSignals() {
	m.blocks = slices.DeleteFunc(m.blocks, func(b *block) bool { return b.disabled })
	m.sortWires()
	var ready []*block
	for _, b := range m.blocks {
		if b.sends() && b.waiting == 0 {
			ready = append(ready, b)
		}
	}
	for ; len(ready) > 0; ready = ready[1:] {
		b := ready[0]
		b.started = true
		args := b.emit()
		for _, w := range b.signals {
			to := m.byID[w.to.id]
			if to.waiting--; to.waiting == 0 && to.sends() {
				ready = append(ready, to)
			}
			to.receive(w, b, args)
		}
	}
	for _, b := range m.blocks {
		if b.sends() && !b.started {
			m.missingf(b.pos, "%s, whose signals go round in a loop", b)
		}
	}
}

// sends reports whether the block only sends signals, known from the start.
func (b *block) sends() bool { return b.kind != nil && b.kind.role >= widget }

func (m *importer) sortWires() {
	var rest []wire
	seen := map[[2]end]bool{}
	for _, w := range m.wires {
		from, to := m.endOf(w, w.from), m.endOf(w, w.to)
		if from == nil || to == nil || seen[[2]end{w.from, w.to}] {
			continue
		}
		seen[[2]end{w.from, w.to}] = true
		switch {
		case from.sends():
			from.signals = append(from.signals, w)
			to.waiting++
		case to.sends():
			m.missingf(w.pos, "the connection %s -> %s, which acts while running", w.from, w.to)
		default:
			to.feeds[w.to.port], rest = append(to.feeds[w.to.port], w), append(rest, w)
			from.wired, to.wired = true, true
		}
	}
	m.wires = rest
}

func (m *importer) endOf(w wire, e end) *block {
	switch b := m.byID[e.id]; {
	case b != nil && !b.disabled:
		return b
	case b != nil || m.report.Full():
	case e.id == "" || e.id == "self" || e.id == "this":
		m.missingf(w.pos, "the topology's own port %q: give the YAML ports, as a composite block", e.port)
	default:
		m.report.Addf(w.pos, suggest.Name(e.id, "blocks", sortedKeys(m.byID)), "unknown block %q", e.id)
	}
	return nil
}

// emit returns the arguments of the block's signal, or nil if it sends none.
func (b *block) emit() []value {
	switch b.kind.role {
	case widget:
		if _, ok := b.given["value"]; !ok {
			b.notef(b.pos, "%s has no value, so it is left out", b)
			return nil
		}
		comment := "the widget " + b.path
		if title, ok := b.given["title"]; ok {
			comment = title.String()
		}
		return []value{b.declare(b.id, comment, b.given["value"])}
	case designer:
		if len(b.signals) > 0 {
			return []value{b.design()}
		}
		b.notef(b.pos, "%s is connected to nothing, so it is left out", b)
		return nil
	}
	return b.evaluate()
}

func slotFor(name string) string {
	if name == "" {
		return ""
	}
	return "set" + strings.ToUpper(name[:1]) + name[1:]
}

// evaluate does an evaluator's work, once each of its slots has a value.
func (b *block) evaluate() []value {
	s := newScope(nil)
	globals, _ := b.get("globals").data.(mapping)
	for _, e := range globals {
		s.names[e.key] = e.value
	}
	for _, name := range b.list("vars") {
		given, ok := b.given[slotFor(name.String())]
		if !ok {
			b.notef(b.pos, "%s gets no %s at the start, so it sends nothing", b, name)
			return nil
		}
		args, _ := given.data.([]value)
		for i, v := range args {
			if len(args) == 1 {
				s.names[name.String()] = v
			} else {
				s.names[name.String()+strconv.Itoa(i)] = v
			}
		}
	}
	expr := b.get("expr")
	text, spread := strings.CutPrefix(expr.freeze().String(), "*")
	v, err := evaluate(text, s, &b.left)
	if err != nil {
		b.report.Addf(expr.pos, "", "the expression of %s: %v", b, err)
		return nil
	}
	args, isList := v.data.([]value)
	if !spread || !isList {
		args = []value{v}
	}
	for i := range args {
		args[i].pos = expr.pos
	}
	return args
}

// setsVariable reports whether a slot is that of one of an evaluator's variables.
func (b *block) setsVariable(slot string) bool {
	return b.kind.role == evaluator && b.spend(b.given["vars"].size, b.pos) &&
		slices.ContainsFunc(b.list("vars"), func(name value) bool { return slotFor(name.String()) == slot })
}

func (b *block) receive(w wire, from *block, args []value) {
	switch {
	case len(args) == 0 || b.kind == nil || b.isDisplay():
	case !slices.Contains(from.kind.signals, w.from.port):
		b.missingf(w.pos, "the signal %s of %s", w.from.port, from)
	case from.kind.role == designer && w.to.port == "setTaps":
		b.source = from
		b.call(w.to.port, args, w.pos)
	case from.kind.role == designer:
		b.missingf(w.pos, "the connection %s -> %s", w.from, w.to)
	case b.spend(args[0].size, w.pos):
		b.call(w.to.port, args, w.pos)
	}
}
