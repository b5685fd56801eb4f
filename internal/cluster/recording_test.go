package cluster_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyACleanEndOnAnotherNodeReplacesAFile(t *testing.T) {
	r := newRig(t)
	path := filepath.Join(r.root, "out.f32")
	r.must(os.WriteFile(path, []byte("earlier"), 0o666))
	for _, c := range []struct{ then, want string }{{"fail", "earlier"}, {"end", ""}} {
		run, err := r.start(fmt.Sprintf(`blocks:
  in:   {type: ramp, items: 5, then: %s, node: a}
  none: {type: skip, items: 5}
  out:  {type: file_sink, path: out.f32, node: b}
connect: [in -> none -> out]`, c.then))
		r.must(err)
		err = run.Wait()
		if got, _ := os.ReadFile(path); string(got) != c.want || (err != nil) != (c.then == "fail") {
			t.Errorf("after the source's %s the file holds %q: %v", c.then, got, err)
		}
	}
}

func TestADelayOnAnotherNodeReplacesNoFileWhenItsSourceIsDead(t *testing.T) {
	r := newRig(t)
	path := filepath.Join(r.root, "out.u8")
	r.must(os.WriteFile(path, []byte("earlier"), 0o666))
	for _, c := range []struct{ input, want string }{{"", "earlier"}, {"x", "\x80\x80x"}} {
		r.must(os.WriteFile(filepath.Join(r.root, "in.u8"), []byte(c.input), 0o666))
		run, err := r.start(`blocks:
  in:   {type: file_source, path: in.u8, node: a}
  wait: {type: delay, items: 2}
  out:  {type: file_sink, path: out.u8, node: b}
connect: [in -> wait -> out]`)
		r.must(err)
		err = run.Wait()
		if got, _ := os.ReadFile(path); string(got) != c.want || (err != nil) != (c.input == "") {
			t.Errorf("the input %q leaves %q: %v", c.input, got, err)
		}
	}
}
