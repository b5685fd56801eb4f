package timeline

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"
)

func TestNamesStayTextAndTheLengthIsBounded(t *testing.T) {
	const name = `a "%d" \ block`
	var out bytes.Buffer
	origin := time.Now()
	w := New(&out, origin)
	w.limit = 2
	add := w.Activity(name, name, name)
	for i := range 10 {
		add(origin.Add(time.Duration(i)*time.Millisecond+5), 1020)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	var trace struct {
		TraceEvents []struct {
			Ph, Name string
			TS, Dur  float64
		}
	}
	if err := json.Unmarshal(out.Bytes(), &trace); err != nil {
		t.Fatal(err)
	}
	if e := trace.TraceEvents; len(e) != 5 || e[3].Name != name || e[3].TS != 1000.005 || e[3].Dur != 1.02 || e[4].Ph != "i" {
		t.Errorf("%+v", e)
	}
}
