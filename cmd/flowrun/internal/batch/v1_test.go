package batch

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"testing"
	"time"
)

// The names and texts in this file are those of version 1. They never change.

func TestJobsThatVersion1DidAreNotRedone(t *testing.T) {
	const topology = `vars: {input: , output: }
blocks:
  in: {type: file_source, path: "${input}", rate: 1k}
  out: {type: file_sink, path: "${output}"}
connect: in -> out
`
	b := newBatch(t, "out/{name}")
	// The batch died after it had recorded b, and before it gave the file its name.
	const staged = "out/.flowrun-d6b89fac07bb381799175d86/TRY2/b.u8"
	write(t, "t.yaml", topology, "out/a.u8", "kept", staged, "staged",
		".flowrun-batch/ccce2a92a2f2589507b0d898/record.json",
		`{"version":1,"input":"in/a.u8","fingerprint":"d7404912da000e68e51332da","attempt":"TRY1","stamps":["4 bytes at 1700000000000000000"]}`,
		".flowrun-batch/d6b89fac07bb381799175d86/record.json",
		`{"version":1,"input":"in/b.u8","fingerprint":"2addaf7fb12baaa30dd659e7","attempt":"TRY2","stamps":["6 bytes at 1700000000000000000"],"later":0}`)
	for _, path := range []string{"in/a.u8", "in/b.u8", "out/a.u8", staged} {
		must(t, os.Chtimes(path, time.Time{}, time.Unix(1_700_000_000, 0)))
	}
	wantRun(t, b, "with the records of version 1")
	wantFile(t, "out/a.u8", "kept")
	wantFile(t, "out/b.u8", "staged")
}

func TestTheQueueOfVersion1(t *testing.T) {
	if got := fmt.Sprintln(streamName, jobSubject, reportSubject, declined, running, finished, wanted); got !=
		"FLOWRUN_BATCH_V1 flowrun.batch.v1.job. flowrun.batch.v1.report. declined running finished wanted\n" {
		t.Errorf("its words are %s", got)
	}
	for text, want := range map[string]any{
		`{"id":"1","input":"a.u8","topology":"t.yaml","digest":"2","vars":{"k":"v"},"outputs":[{"block":"out","param":"path","path":"o"}],
		"tuning":{"device":"gpu","transfer":"staged","chunk":3,"latency":4000000,"no_fuse":true},"later":0}`: &Job{
			ID: "1", Input: "a.u8", Topology: "t.yaml", Digest: "2", Vars: map[string]string{"k": "v"}, Outputs: []output{{Block: "out", Param: "path", Path: "o"}},
			Tuning: Tuning{Device: "gpu", Transfer: "staged", Chunk: 3, Latency: 4 * time.Millisecond, NoFuse: true},
		},
		`{"attempt":"A","node":"roof","log":"l","state":"finished","error":"e"}`: &report{Result: Result{Attempt: "A", Node: "roof", Log: "l"}, State: finished, Error: "e"},
	} {
		got := reflect.New(reflect.TypeOf(want).Elem()).Interface()
		if err := json.Unmarshal([]byte(text), got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s is read as %+v (%v)", text, got, err)
		}
	}
}
