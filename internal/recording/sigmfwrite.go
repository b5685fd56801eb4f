package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/params"
	"github.com/flowrun/flowrun/internal/stdio"
)

const (
	sigmfVersion = "1.2.0"
	// The schema's bounds.
	mostSchemaChannels = 1000
	mostHertz          = 1e12
	// mostSegments bounds memory, and keeps the metadata readable within limits.MetadataBytes.
	mostSegments = 200_000
	// Saving the metadata takes at most one part in saveShare of the time.
	saveShare = 20
)

var (
	textKeys   = []string{"core:label", "core:comment", "core:generator", "core:uuid"}
	numberKeys = []string{keyCount, keyLower, keyUpper}
)

func checkSigMF(s flow.Stream) error {
	switch {
	case s.Type.Part() == flow.I64 || s.Type.Part() == flow.U64:
		return fault("path", "write a raw file, or convert the items", "SigMF has no datatype for %s items", s.Type)
	case s.Type.Len() > mostSchemaChannels:
		return fault("path", "write a raw file", "SigMF holds at most %d channels, and the items are %s", mostSchemaChannels, s.Type)
	}
	return nil
}

// store is where a SigMF recording's two parts go.
type store interface {
	Write(items []byte) (int, error)
	// save replaces the metadata, in such a way that a kill leaves the old or the new.
	save(meta []byte, last bool) error
	Close() error
}

type pairStore struct {
	*stdio.Output
	meta string
}

func (s *pairStore) save(meta []byte, _ bool) error {
	part := s.meta + ".part"
	err := os.WriteFile(part, meta, 0o666)
	if err == nil {
		err = os.Rename(part, s.meta)
	}
	if err != nil {
		_ = os.Remove(part) // it may never have been made
	}
	return stdio.Failed("write", s.meta, err)
}

// sigmfWriter turns labels into captures and annotations.
type sigmfWriter struct {
	store       store
	stream      flow.Stream // with the latest frequency
	warn        func(string)
	warned      map[string]bool
	size        uint64
	captures    []object
	annotations []object
	burst       object // the annotation whose end is still to come
	lost        uint64
	changed     bool
	nextSave    time.Time
}

func newSigMFWriter(s store, stream flow.Stream, warn func(string)) (Writer, error) {
	w := &sigmfWriter{store: s, stream: stream, warn: warn, warned: map[string]bool{}, annotations: []object{}}
	w.capture(0)
	return w, w.save(false)
}

func (w *sigmfWriter) warnOnce(text string) {
	if !w.warned[text] {
		w.warned[text] = true
		w.warn(text)
	}
}

// capture returns the capture that starts at an item. A capture inherits
// nothing, so a new one states again what still holds.
func (w *sigmfWriter) capture(at uint64) object {
	if n := len(w.captures); n == 0 || w.captures[n-1][keyStart].(uint64) < at {
		w.captures = append(w.captures, object{keyStart: at})
	}
	c := w.captures[len(w.captures)-1]
	if delete(c, keyFrequency); w.stream.Frequency != 0 && math.Abs(w.stream.Frequency) <= mostHertz {
		c[keyFrequency] = w.stream.Frequency
	}
	if w.lost > 0 {
		c[keyGlobalIndex] = at + w.lost
	}
	return c
}

func (w *sigmfWriter) Label(l flow.Label) {
	if len(w.captures)+len(w.annotations) >= mostSegments {
		w.warnOnce(fmt.Sprintf("the metadata is full at %d captures and annotations; later labels are left out", mostSegments))
		return
	}
	switch l.Key {
	case flow.LabelRate:
		if rate, ok := l.Value.(float64); ok && l.Index == 0 {
			w.stream.Rate = rate
		} else if ok && !sameRate(rate, w.stream.Rate) {
			w.warnOnce(rateChanged)
		}
	case flow.LabelFrequency:
		if frequency, ok := l.Value.(float64); ok && frequency != w.stream.Frequency {
			w.stream.Frequency = frequency
			w.capture(l.Index)
		}
	case flow.LabelTime:
		if t, ok := l.Value.(time.Time); ok {
			w.capture(l.Index)[keyTime] = t.UTC().Format(time.RFC3339Nano)
		}
	case flow.LabelGap:
		lost, _ := l.Value.(uint64)
		w.lost += lost
		w.capture(l.Index)
	case flow.LabelAnnotation:
		w.annotate(l, "")
	case flow.LabelBurstStart:
		w.burst = w.annotate(l, "burst")
	case flow.LabelBurstEnd:
		if w.burst != nil {
			w.burst[keyCount] = l.Index + 1 - w.burst[keyStart].(uint64)
			w.burst = nil
		}
	default:
		return
	}
	w.changed = true
}

// annotate adds an annotation made of a label's value, bent to fit the schema.
func (w *sigmfWriter) annotate(l flow.Label, name string) object {
	a := object{}
	if text, ok := l.Value.(string); ok {
		name = text
	}
	if name != "" {
		a["core:label"] = name
	}
	fields, _ := l.Value.(object)
	for key, value := range fields {
		if key != keyCountRate {
			w.setField(a, key, value)
		}
	}
	if count, ok := a[keyCount].(float64); ok {
		if rate, _ := fields[keyCountRate].(float64); rate > 0 && w.stream.Rate > 0 {
			count *= w.stream.Rate / rate
		}
		a[keyCount] = uint64(min(max(math.Ceil(count*(1-1e-15)), 0), largestIndex))
	}
	lower, hasLower := a[keyLower].(float64)
	upper, hasUpper := a[keyUpper].(float64)
	if !hasLower || !hasUpper || max(math.Abs(lower), math.Abs(upper)) > mostHertz { // both or neither
		delete(a, keyLower)
		delete(a, keyUpper)
	}
	a[keyStart] = l.Index
	w.annotations = append(w.annotations, a)
	return a
}

// setField puts a key that has no namespace in core where it belongs there,
// and otherwise in flowrun.
func (w *sigmfWriter) setField(a object, key string, value any) {
	if core := "core:" + key; slices.Contains(textKeys, core) || slices.Contains(numberKeys, core) {
		key = core
	} else if !strings.Contains(key, ":") {
		key = "flowrun:" + key
	}
	var err error
	switch {
	case slices.Contains(textKeys, key):
		value = fmt.Sprint(value)
	case slices.Contains(numberKeys, key):
		value, err = params.Float(value)
	default:
		_, err = json.Marshal(value)
	}
	if err != nil {
		w.warnOnce(fmt.Sprintf("left %s out of an annotation, since SigMF cannot hold its value", key))
		return
	}
	a[key] = value
}

func (w *sigmfWriter) Write(items []byte) error {
	if w.changed && (w.size == 0 || time.Now().After(w.nextSave)) {
		if err := w.save(false); err != nil {
			return err
		}
	}
	n, err := w.store.Write(items)
	w.size += uint64(n)
	return err
}

func (w *sigmfWriter) Close() error {
	items := w.size / uint64(w.stream.Type.Size())
	for _, a := range w.annotations {
		if count, ok := a[keyCount].(uint64); ok {
			a[keyCount] = min(count, items-min(items, a[keyStart].(uint64)))
		}
	}
	return errors.Join(w.save(true), w.store.Close())
}

func (w *sigmfWriter) save(last bool) error {
	began := time.Now()
	meta, err := json.MarshalIndent(struct {
		Global      object   `json:"global"`
		Captures    []object `json:"captures"`
		Annotations []object `json:"annotations"`
	}{w.global(), w.captures, w.annotations}, "", "  ")
	if err == nil {
		err = w.store.save(append(meta, '\n'), last)
	}
	w.changed, w.nextSave = false, began.Add(saveShare*time.Since(began))
	return err
}

func (w *sigmfWriter) global() object {
	t := w.stream.Type
	datatype := t.Elem().String()
	if !t.IsComplex() {
		datatype = "r" + datatype
	}
	if t.Part().Size() > 1 {
		datatype += "_le"
	}
	global := object{"core:datatype": datatype, "core:version": sigmfVersion, "core:recorder": "flowrun", "core:num_channels": t.Len()}
	if rate := w.stream.Rate; rate >= 1 && rate <= mostHertz {
		global["core:sample_rate"] = rate
	} else if rate != 0 {
		w.warnOnce("SigMF states rates from 1 Hz to 1 THz only, so the rate is left out")
	}
	// Every namespace in use must be declared. A label does not bring its version.
	spaces := map[string]bool{}
	for _, a := range w.annotations {
		for key := range a {
			space, _, _ := strings.Cut(key, ":")
			spaces[space] = true
		}
	}
	delete(spaces, "core")
	var extensions []object
	for _, space := range slices.Sorted(maps.Keys(spaces)) {
		extensions = append(extensions, object{"name": space, "version": "0.0.0", "optional": true})
	}
	if extensions != nil {
		global["core:extensions"] = extensions
	}
	return global
}
