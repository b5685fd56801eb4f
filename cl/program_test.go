package cl_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/cl"
)

func TestProgramFromSourceAndBinary(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		info, build := must(r.program.Info()), must(r.program.BuildInfo(r.device))
		equal(t, "source", info.Source, source)
		equal(t, "build", build.Status, cl.BuildSuccess)
		equal(t, "options", build.Options, "-cl-kernel-arg-info")
		var names []string
		for _, k := range must(r.program.Kernels()) {
			names = append(names, must(own(t, k).Info()).Name)
		}
		for _, name := range []string{"line", "where", "reverse"} {
			equal(t, name, slices.Contains(names, name) && slices.Contains(info.Kernels, name), true)
		}
		is(t, "unknown kernel", failure(r.program.Kernel("nothing")), cl.InvalidKernelName)

		loaded := own(t, must(r.context.NewProgramFromBinary(r.device, must(r.program.Binary(r.device)))))
		ok(loaded.Build(r.device, ""))
		for _, p := range []cl.Program{r.program, loaded} {
			out := r.buffer(t, make([]byte, 16))
			done(r.queue.Launch(line(t, p, r.buffer(t, ints(1, 2, 3, -4)), out, 3, 100), items(4), nil))
			same(t, "3x+100", r.read(t, out), ints(103, 106, 109, 88))
		}
		is(t, "empty binary", failure(r.context.NewProgramFromBinary(r.device, nil)), cl.InvalidValue)
	})
}

func TestBuildErrorCarriesTheLog(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		p := own(t, must(r.context.NewProgram("kernel void k(global int *x) {\n*x = undeclared_name;\n}")))
		equal(t, "status before", must(p.BuildInfo(r.device)).Status, cl.BuildNone)
		equal(t, "kernels before", len(must(p.Info()).Kernels), 0)
		err := p.Build(r.device, "")
		is(t, "build", err, cl.BuildProgramFailure)
		if b, isBuild := errors.AsType[*cl.BuildError](err); !isBuild || !strings.Contains(b.Log, "undeclared_name") || !strings.Contains(b.Log, ":2:") {
			t.Errorf("want the name and line 2 in a BuildError, got %v", err)
		}
		equal(t, "status after", must(p.BuildInfo(r.device)).Status, cl.BuildFailed)
	})
}

func TestCompileAndLink(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		ok(r.info.Platform.UnloadCompiler())
		program := func(text string) cl.Program { return own(t, must(r.context.NewProgram(text))) }
		helper := program("int twice(int x) { return 2*x; }")
		main := program("#include \"twice.h\"\nkernel void k(global int *x) { x[get_global_id(0)] = twice(BASE + get_global_id(0)); }")
		ok(helper.Compile(r.device, "", nil))
		ok(main.Compile(r.device, "-DBASE=20", map[string]cl.Program{"twice.h": program("int twice(int x);")}))
		linked := own(t, must(r.context.Link(r.device, "", main, helper)))
		k, out := own(t, must(linked.Kernel("k"))), r.buffer(t, make([]byte, 16))
		ok(k.SetMem(0, out))
		done(r.queue.Launch(k, items(4), nil))
		same(t, "result", r.read(t, out), ints(40, 42, 44, 46))
		is(t, "nothing to link", failure(r.context.Link(r.device, "")), cl.InvalidValue)
	})
}

func TestArgumentsAndLocalMemory(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		args := must(own(t, must(r.program.Kernel("line"))).Args())
		equal(t, "count", len(args), 3)
		equal(t, "in", args[0], cl.ArgInfo{Name: "in", TypeName: "int*", Address: cl.AddressGlobal, Access: cl.AccessNone, Const: true, Restrict: true})
		equal(t, "l", args[2], cl.ArgInfo{Name: "l", TypeName: "Line", Address: cl.AddressPrivate, Access: cl.AccessNone})

		k, out := own(t, must(r.program.Kernel("reverse"))), r.buffer(t, make([]byte, 32))
		args = must(k.Args())
		equal(t, "qualifiers", [...]any{args[0].Address.String(), args[1].Volatile, args[2].Address.String()}, [...]any{"constant", true, "local"})
		ok(k.SetMem(0, r.buffer(t, ints(1, 2, 3, 4, 5, 6, 7, 8))))
		ok(k.SetMem(1, out))
		is(t, "argument missing", failure(r.queue.Launch(k, items(8), nil)), cl.InvalidKernelArgs)
		is(t, "argument too many", k.SetMem(3, out), cl.InvalidArgIndex)
		ok(k.SetLocal(2, 16))
		done(r.queue.Launch(k, items(8), nil))
		same(t, "reversed", r.read(t, out), ints(4, 3, 2, 1, 8, 7, 6, 5))

		w := must(k.WorkGroupInfo(r.device))
		if w.RequiredSize != [3]int{4, 1, 1} || w.MaxSize < 4 || w.MaxSize > r.info.MaxWorkGroupSize || w.LocalMemory < 16 && !r.has(localArgumentsUnseen) || w.PreferredMultiple < 1 {
			t.Errorf("work-group info: %+v", w)
		}
	})
}

func TestThreeDimensionalRange(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		want := make([]int32, 8*8*8)
		k, out := own(t, must(r.program.Kernel("where"))), r.buffer(t, cast[byte](want))
		ok(k.SetMem(0, out))
		done(r.queue.Launch(k, cl.Range{Dims: 3, Offset: [3]int{1, 2, 3}, Global: [3]int{4, 6, 2}, Local: [3]int{2, 3, 2}}, nil))
		for i := range 4 * 6 * 2 {
			x, y, z := i%4, i/4%6, i/24
			want[((z+3)*8+y+2)*8+x+1] = int32(3001 + x%2 + 10*(y%3) + 100*z)
		}
		done(r.queue.Launch(k, cl.Range{Global: [3]int{1}}, nil))
		want[0] = 1001
		same(t, "ids", r.read(t, out), cast[byte](want))
		is(t, "four dimensions", failure(r.queue.Launch(k, cl.Range{Dims: 4}, nil)), cl.InvalidWorkDimension)
		is(t, "negative size", failure(r.queue.Launch(k, items(-4), nil)), cl.InvalidGlobalWorkSize)
	})
}

func TestBuiltInKernels(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		is(t, "unknown", failure(r.context.NewProgramFromBuiltIns(r.device, "no.such.kernel")), cl.InvalidValue)
		if len(r.info.BuiltInKernels) > 0 {
			name := r.info.BuiltInKernels[0]
			p := own(t, must(r.context.NewProgramFromBuiltIns(r.device, name)))
			// Debian's PoCL lists kernels that it cannot build, so none is run.
			equal(t, "context", must(p.Info()).Context, r.context)
		}
	})
}
