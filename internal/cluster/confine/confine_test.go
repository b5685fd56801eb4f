package confine_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/cluster/confine"
)

func TestGraph(t *testing.T) {
	top := t.TempDir()
	at := func(name string) string { return filepath.Join(top, name) }
	const kernel = "kernel void k(global float *out) {}\n"
	if err := errors.Join(
		os.MkdirAll(at("root/sub"), 0o777), os.MkdirAll(at("root2/deep"), 0o777),
		os.WriteFile(at("root/in.f32"), nil, 0o666), os.WriteFile(at("root2/secret.h"), []byte("#error secret\n"), 0o666),
		os.WriteFile(at("root/good.cl"), []byte(kernel), 0o666), os.WriteFile(at("root/bad.cl"), []byte("#include \"../root2/secret.h\"\n"+kernel), 0o666),
		os.Symlink("../root2/deep", at("root/away")), os.Symlink("../root2/new", at("root/dangling")), os.Symlink("sub", at("root/near")),
		os.Symlink("circle", at("root/circle")), os.Symlink("../root2/meta", at("root/rec.sigmf-meta")),
	); err != nil {
		t.Fatal(err)
	}
	root, err := confine.New(at("root"))
	if err != nil {
		t.Fatal(err)
	}
	const outside = "outside the node's root"
	for _, c := range []struct{ kind, param, value, want string }{
		{"file_sink", "path", "new.f32", ""},
		{"file_sink", "path", "near/../sub/new.f32", ""},
		{"file_sink", "path", at("root/new.f32"), ""},
		{"file_sink", "path", os.DevNull, ""},
		{"file_sink", "path", "../root2/new.f32", outside},
		{"file_sink", "path", at("root2/new.f32"), outside},
		{"file_sink", "path", "away/new.f32", outside},
		{"file_sink", "path", "away/../new.f32", outside},
		{"file_sink", "path", "absent/../../new.f32", outside},
		{"file_sink", "path", "dangling", outside},
		{"file_sink", "path", "circle", outside},
		{"file_sink", "path", "rec.sigmf-data", outside}, // only Setup tells of its other file
		{"file_sink", "path", "-", "no standard input or output"},
		{"print", "path", "-", "no standard input or output"},
		{"opencl_kernel", "source", "good.cl", ""},
		{"opencl_kernel", "source", "bad.cl", outside},
		{"opencl_kernel", "include", "../root2", outside},
	} {
		var g flow.Graph
		registry := blocks.Registry()
		source, errSource := registry.New("file_source", map[string]any{"path": "in.f32", "rate": 1})
		block, err := registry.New(c.kind, map[string]any{c.param: c.value})
		if err := errors.Join(errSource, err); err != nil {
			t.Fatal(err)
		}
		g.Add("in", source)
		g.Add("block", block)
		g.Chain("in", "block")
		err = root.Graph(&g)
		if (err == nil) != (c.want == "") || err != nil && (!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "#error")) {
			t.Errorf("%s %s: got %v, want %q", c.kind, c.value, err, c.want)
		}
	}
}
