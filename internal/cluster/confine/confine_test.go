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
	"github.com/flowrun/flowrun/scheduler"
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

// The files outside are faulty, so that an error would tell of them had they been read.
func TestNothingOutsideIsRead(t *testing.T) {
	top := t.TempDir()
	at := func(name string) string { return filepath.Join(top, name) }
	write := func(name, text string) error { return os.WriteFile(at(name), []byte(text), 0o666) }
	if err := errors.Join(
		os.Mkdir(at("root"), 0o777), write("h", "#error secret\n"), write("meta", `{"global": {"core:datatype": "secret"}}`),
		write("root/empty.h", ""), write("root/a.sigmf-data", ""), os.Symlink("../meta", at("root/a.sigmf-meta")),
		write("root/b.sigmf-meta", `{"global": {"core:datatype": "rf32_le", "core:dataset": "link"}}`), os.Symlink("..", at("root/link")),
		write("root/k.cl", "#if __OPENCL_VERSION__ > 120 || defined cl_khr_int64_base_atomics\n#define H \"../h\"\n#else\n#define H \"empty.h\"\n#endif\n#include H\n"+
			"kernel void k(global float *out) { out[get_global_id(0)] = 0; }\n"),
	); err != nil {
		t.Fatal(err)
	}
	root, err := confine.New(at("root"))
	if err != nil {
		t.Fatal(err)
	}
	rest := ` "` + at("h") + "\"\nkernel void k(global float *out) {}\n"
	for _, c := range []struct{ kind, param, value string }{
		{"file_source", "path", "a.sigmf-data"},
		{"source", "path", "a"},
		{"file_source", "path", "b.sigmf-meta"},
		{"opencl_kernel", "source", "k.cl"}, // only a device's macros reach its include
		{"opencl_kernel", "code", "#include_next" + rest},
		{"opencl_kernel", "code", "#import" + rest},
		{"opencl_kernel", "code", "%:include" + rest},
		{"opencl_kernel", "code", "??=include" + rest},
		{"opencl_kernel", "code", "#inc\\\nlude" + rest},
	} {
		var g flow.Graph
		registry := blocks.Registry()
		block, err := registry.New(c.kind, map[string]any{c.param: c.value})
		sink, errSink := registry.New("null_sink", nil)
		if err := errors.Join(err, errSink); err != nil {
			t.Fatal(err)
		}
		g.Add("in", block)
		g.Add("out", sink)
		g.Chain("in", "out")
		if err = root.Graph(&g); err == nil {
			err = scheduler.Check(&g, scheduler.Options{})
		}
		if err == nil || !strings.Contains(err.Error(), "outside the node's root") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s %s: got %v", c.kind, c.value, err)
		}
	}
}
