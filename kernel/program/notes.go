package program

import (
	"encoding/json"

	"github.com/flowrun/flowrun/dma"
)

// notes is the disk that keeps what tuning has found, beside the binaries.
func notes() disk {
	d := openDisk()
	d.notes = true
	return d
}

// Remember keeps a value about a subject for later runs on the same kind of
// device and driver, if it can.
func Remember(d dma.Description, subject string, value any) {
	notes().store(keyOf(d, subject, ""), func() ([]byte, error) { return json.Marshal(value) })
}

// Recall reports whether it found what [Remember] kept, and has put it in value.
func Recall(d dma.Description, subject string, value any) bool {
	return json.Unmarshal(notes().load(keyOf(d, subject, "")), value) == nil
}
