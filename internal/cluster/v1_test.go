package cluster

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/flowrun/flowrun/flow"
)

// The control messages are gob, which matches fields by their Go names and
// silently drops the rest. They hold types of flow and scheduler, so renaming a
// field there changes the protocol. testdata/vN has a request and a reply with
// every field set, and the value of each field.

var recording = flag.Bool("record", false, "write the control messages of a new version of the protocol")

func TestControlMessagesMeanWhatTheyDid(t *testing.T) {
	dir := fmt.Sprint("testdata/v", protocol)
	for name, body := range map[string]any{"request": &request{}, "reply": &reply{}} {
		path, value := dir+"/"+name, reflect.ValueOf(body).Elem()
		if _, err := os.Stat(path + ".gob"); err != nil && *recording {
			recordMessage(t, path, reflect.New(value.Type()))
		}
		data, errData := os.ReadFile(path + ".gob")
		want, errWant := os.ReadFile(path + ".txt")
		if errData != nil || errWant != nil {
			t.Fatalf("version %d is not recorded: run this test with -record", protocol)
		}
		if err := unpack(t.Context(), nil, &nats.Msg{Data: data}, body); err != nil {
			t.Fatalf("a %s: %v", name, err)
		}
		got := leaves(name, value)
		for line := range strings.Lines(string(want)) {
			if line = strings.TrimSpace(line); !slices.Contains(got, line) {
				t.Errorf("%s is lost: keep the field as it was, or raise protocol", line)
			}
		}
	}
}

func TestTheNamesAndNumbersOfVersion1(t *testing.T) {
	verbs := []verb{loadVerb, setupVerb, explainVerb, checkVerb, startVerb, statusVerb, setVerb, getVerb, probeVerb, tapVerb, tracesVerb, releaseVerb}
	got := fmt.Sprintln(protocol, discoverySubject, nodeSubject, objectHeader, objectBucket, verbs)
	if want := "1 flowrun.nodes flowrun.node. Flowrun-Object flowrun [0 1 2 3 4 5 6 7 8 9 10 11]\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

// Every later version reads this, if only to say that the versions differ.
func TestANodeOfVersion1IsDiscovered(t *testing.T) {
	const answer = `{"name":"roof","id":"A","host":"h","protocol":1,"server":true,"root":"/r","cores":2,"devices":["d"],"radios":["r"],"plugins":["p"],"runs":3,"later":0}`
	var got Info
	want := Info{Name: "roof", ID: "A", Host: "h", Protocol: 1, Server: true, Root: "/r", Cores: 2, Devices: []string{"d"}, Radios: []string{"r"}, Plugins: []string{"p"}, Runs: 3}
	if err := json.Unmarshal([]byte(answer), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("it is read as %+v (%v)", got, err)
	}
}

// leaves returns a line for each plain value in v.
func leaves(path string, v reflect.Value) (lines []string) {
	switch v.Kind() {
	case reflect.Invalid, reflect.Interface, reflect.Func, reflect.Chan:
	case reflect.Pointer:
		return leaves(path, v.Elem())
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				lines = append(lines, leaves(path+"."+field.Name, value)...)
			}
		}
	case reflect.Slice, reflect.Array, reflect.Map:
		for key, value := range v.Seq2() {
			lines = append(lines, leaves(fmt.Sprintf("%s[%v]", path, key), value)...)
		}
	default:
		return []string{fmt.Sprintf("%s = %v", path, v)}
	}
	return lines
}

func recordMessage(t *testing.T, path string, body reflect.Value) {
	fill(body.Elem(), new(int))
	var data bytes.Buffer
	err := errors.Join(gob.NewEncoder(&data).Encode(body.Interface()), os.MkdirAll(filepath.Dir(path), 0o777))
	text := strings.Join(leaves(filepath.Base(path), body), "\n") + "\n"
	if err := errors.Join(err, os.WriteFile(path+".gob", data.Bytes(), 0o666), os.WriteFile(path+".txt", []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

// fill gives each plain value in v a number of its own.
func fill(v reflect.Value, last *int) {
	switch *last++; {
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[flow.Type]():
		v.Set(reflect.ValueOf(flow.CI16.Vector(*last)))
	case v.CanInt():
		v.SetInt(int64(*last))
	case v.CanUint():
		v.SetUint(uint64(*last))
	case v.CanFloat():
		v.SetFloat(float64(*last) + 0.5)
	default:
		fillKind(v, last)
	}
}

func fillKind(v reflect.Value, last *int) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.String:
		v.SetString(fmt.Sprint("s", *last))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), last)
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, last)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i), last)
		}
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key, last)
		fill(value, last)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	}
}
