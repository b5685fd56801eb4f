package recording

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/limits"
	"github.com/flowrun/flowrun/internal/params"
	"github.com/flowrun/flowrun/internal/plaintext"
)

const (
	keyStart       = "core:sample_start"
	keyCount       = "core:sample_count"
	keyLower       = "core:freq_lower_edge"
	keyUpper       = "core:freq_upper_edge"
	keyFrequency   = "core:frequency"
	keyTime        = "core:datetime"
	keyGlobalIndex = "core:global_index"
	// keyCountRate, in an annotation label, is the rate at which keyCount was
	// counted. The runtime moves a label through a rate change but does not
	// look inside it, so the writer rescales the count.
	keyCountRate = "rate"

	mostChannels = 1 << 16
	// largestIndex is exact in a float64, and leaves room for sums in an int64.
	largestIndex = 1 << 53
)

var datatypePattern = regexp.MustCompile(`^([cr])(f32|f64|i32|i16|u32|u16|i8|u8)(_le|_be)?$`)

// object is a JSON object of SigMF metadata.
type object = map[string]any

// metadata is a parsed .sigmf-meta file.
type metadata struct {
	Layout
	dataset  string
	trailing int64
	headers  []header
	err      error // the first value that made no sense
}

// header is a run of other bytes before the item at start.
type header struct{ start, size int64 }

func readMeta(file *io.SectionReader) (*metadata, error) {
	const thinOut = "split the recording, or thin out its annotations"
	if file.Size() > limits.MetadataBytes {
		return nil, fault("", thinOut, "the metadata has %d bytes, and the limit is %d MiB", file.Size(), limits.MetadataBytes>>20)
	}
	text, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	text = []byte(plaintext.Decode(text))
	if bytes.Count(text, []byte(","))+bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("[")) > limits.MetadataEntries {
		return nil, fault("", thinOut, "the metadata is over the limit of %d entries and brackets", limits.MetadataEntries)
	}
	var root object
	if err := json.Unmarshal(text, &root); err != nil {
		if e, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(text[:e.Offset], []byte("\n")), err)
		}
		return nil, fmt.Errorf("not SigMF metadata: %w", err)
	}
	global, _ := root["global"].(object)
	m := &metadata{Layout: Layout{Container: "SigMF"}}
	if err := m.readGlobal(global); err != nil {
		return nil, err
	}
	offset, _ := m.index(global, "core:offset")
	m.readCaptures(m.segments(root["captures"], offset))
	for _, s := range m.segments(root["annotations"], offset) {
		delete(s.fields, keyStart)
		m.label(uint64(s.start), flow.LabelAnnotation, s.fields)
	}
	return m, m.err
}

func (m *metadata) readGlobal(global object) error {
	datatype, _ := global["core:datatype"].(string)
	parts := datatypePattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(datatype)))
	if parts == nil {
		return fault("", "it is written like cf32_le, ci16_be, cu8 or ri16_le", "core:datatype in global is %.40q, which is not a SigMF datatype", datatype)
	}
	name := parts[1] + parts[2]
	if name == "cu16" || name == "cu32" { // no item type is these
		name, m.Encoding.Unsigned = "ci"+name[2:], true
	}
	var element flow.Type
	if err := element.UnmarshalText([]byte(name)); err != nil {
		return err
	}
	channels, _ := m.index(global, "core:num_channels")
	if channels > mostChannels {
		return fmt.Errorf("core:num_channels is %d, and the limit is %d", channels, mostChannels)
	}
	m.Encoding.Type, m.Encoding.BigEndian = element.Vector(int(channels)), parts[3] == "_be"
	m.Rate, _ = m.rate(global, "core:sample_rate")
	m.trailing, _ = m.index(global, "core:trailing_bytes")
	if m.dataset, _ = global["core:dataset"].(string); strings.ContainsAny(m.dataset, `/\`) {
		return fault("", "keep the data beside the metadata, and give only its name", "core:dataset is the path %.100q", m.dataset)
	}
	return nil
}

// segment is a capture or an annotation.
type segment struct {
	start  int64 // counted from the first item of the data
	fields object
}

// segments returns a list's objects in order.
func (m *metadata) segments(value any, offset int64) (list []segment) {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	var next int64
	for _, v := range values {
		fields, ok := v.(object)
		if !ok {
			continue
		}
		// SDRangel gives each capture's length, and no start.
		start, ok := m.index(fields, keyStart)
		if !ok {
			start = next
		}
		length, _ := m.index(fields, "core:length")
		next = min(start+length, largestIndex)
		list = append(list, segment{start, fields})
	}
	slices.SortStableFunc(list, func(a, b segment) int { return cmp.Compare(a.start, b.start) })
	// Indices should count from core:offset. Where one is below it, the writer counted from 0.
	if len(list) > 0 && list[0].start >= offset {
		for i := range list {
			list[i].start -= offset
		}
	}
	return list
}

func (m *metadata) readCaptures(captures []segment) {
	var frequency, rate float64
	var lost int64
	for i, c := range captures {
		at := uint64(c.start)
		if size, _ := m.index(c.fields, "core:header_bytes"); size > 0 {
			m.headers = append(m.headers, header{c.start, size})
		}
		if index, ok := m.index(c.fields, keyGlobalIndex); ok {
			if i > 0 && index-c.start > lost {
				m.label(at, flow.LabelGap, uint64(index-c.start-lost))
			}
			lost = index - c.start
		}
		// The first capture's rate and frequency are the stream's, and only changes are labels.
		r, hasRate := m.rate(c.fields, "sdrangel:sample_rate")
		f, hasFrequency := m.number(c.fields, keyFrequency)
		if i == 0 {
			m.Rate, m.Frequency = cmp.Or(m.Rate, r), f
			rate, frequency = cmp.Or(r, m.Rate), f
		}
		if hasRate && r != rate {
			rate = r
			m.label(at, flow.LabelRate, r)
		}
		if hasFrequency && f != frequency {
			frequency = f
			m.label(at, flow.LabelFrequency, f)
		}
		if text, ok := c.fields[keyTime].(string); ok {
			m.readTime(at, text)
		}
	}
}

// readTime takes a time without a zone as UTC, the only zone that SigMF allows.
func (m *metadata) readTime(at uint64, text string) {
	clean := strings.ToUpper(strings.Replace(strings.TrimSpace(text), " ", "T", 1))
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, clean); err == nil {
			m.label(at, flow.LabelTime, t.UTC())
			return
		}
	}
	m.warn("ignored core:datetime %.40q, which is not like 2024-01-31T12:00:00Z", text)
}

// number also takes a number that was written as a string.
func (m *metadata) number(o object, key string) (float64, bool) {
	value := o[key]
	if f, ok := value.(float64); ok || value == nil {
		return f, ok
	}
	f, err := params.Float(value)
	if err != nil {
		m.warn("ignored %s: %v", key, err)
	}
	return f, err == nil
}

func (m *metadata) rate(o object, key string) (float64, bool) {
	f, _ := m.number(o, key)
	return max(f, 0), f > 0
}

// index reads a count. One that makes no sense is an error, since it decides
// which bytes are samples.
func (m *metadata) index(o object, key string) (int64, bool) {
	f, ok := m.number(o, key)
	if o[key] != nil && (!ok || f < 0 || f > largestIndex || f != float64(int64(f))) {
		m.err = cmp.Or(m.err, fmt.Errorf("%s is %.40s, and must be a whole number from 0 to 2^53", key, fmt.Sprint(o[key])))
		return 0, false
	}
	return int64(f), ok
}

// place finds the items in a dataset of size bytes at an offset.
func (m *metadata) place(at, size int64) {
	if size == endless {
		m.addSpan(0, endless)
		return
	}
	end, stored := at+size-m.trailing, int64(m.Encoding.Stored())
	var items int64
	for _, h := range m.headers {
		if at >= end || h.start-items > (end-at)/stored {
			break
		}
		m.addSpan(at, (h.start-items)*stored)
		at += (h.start-items)*stored + h.size
		items = h.start
	}
	m.addSpan(at, end-at)
	labels, last := len(m.Labels), uint64(m.Items())
	m.Labels = slices.DeleteFunc(m.Labels, func(l flow.Label) bool { return l.Index >= last })
	if len(m.Labels) < labels && last > 0 {
		m.warn("the metadata goes on past the last item; the data may be cut short")
	}
}
