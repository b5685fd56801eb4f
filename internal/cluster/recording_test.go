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
