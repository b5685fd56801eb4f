package flow

// Stream is what is known of the items on an edge. It flows downstream, so it
// is stated once, by the source.
type Stream struct {
	Type      Type
	Rate      float64 // items a second; 0 is unknown
	Frequency float64 // centre frequency in hertz
	Length    uint64  // expected items, as a hint for sizing and progress; 0 is unknown or endless
}

// Label is a note on one item of a stream. It keeps its place through rate
// changes: a step that turns C items into P moves the label on its item i to
// its output floor(i·P/C). Value must not be changed once it is sent.
type Label struct {
	Index uint64 // the item's position in its stream
	Key   string
	Value any
}

// The standard label keys.
const (
	LabelRate       = "rate"        // float64: items a second from here on; rescaled by rate changes
	LabelFrequency  = "frequency"   // float64: centre frequency in hertz from here on
	LabelTime       = "time"        // time.Time of this item
	LabelGap        = "gap"         // uint64: items that a live source lost before this one; 0 if unknown
	LabelBurstStart = "burst_start" // the first item of a burst
	LabelBurstEnd   = "burst_end"   // the last item of a burst
	LabelParam      = "param"       // map[string]any with block, param and value: a live change took effect here
	LabelAnnotation = "annotation"  // map[string]any: a note from a recording
)
