package promises

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layer is some packages, which import each other and the layers below. A folder
// also stands for those inside it that are not named.
type layer struct {
	name    string
	folders string
	shuns   string // a layer below that it must not import all the same
}

// layers are those of docs/architecture.md, from the top.
var layers = []layer{
	{name: "programs", folders: `cmd bench examples scripts internal/promises internal/describe internal/progress internal/pothos
		internal/examples internal/schema internal/trials internal/drivers internal/devicebench internal/design/report`},
	{name: "web", folders: "web"},
	{name: "cluster", folders: "internal/cluster internal/batch internal/traces"},
	{name: "topologies", folders: "topologies"},
	{name: "plugins", folders: "plugins"},
	{name: "on the scheduler", folders: "internal/traces flow/flowtest internal/live/livetest"},
	{name: "scheduler", folders: "scheduler internal/plan internal/compose internal/tune", shuns: "blocks"},
	{name: "blocks", folders: "blocks"},
	{name: "on flow", folders: `values internal/backlog internal/convert internal/document internal/faults internal/fir internal/fuse
		internal/folding internal/reducer internal/grtags internal/instance internal/live internal/loading internal/recording internal/sanitize internal/variables`},
	{name: "flow", folders: "flow internal/params internal/port"},
	{name: "dma", folders: "dma internal/pool internal/program internal/inspect internal/bare internal/oclgrind internal/testdevice"},
	{name: "cl", folders: "cl internal/clhook internal/delays internal/leaks internal/service", shuns: "plain"},
	{name: "plain", folders: `. internal/address internal/console internal/design internal/fft internal/fifo internal/hidden internal/library
		internal/limits internal/plaintext internal/shm internal/simd internal/stdio internal/suggest internal/timeline internal/waterfall internal/window`},
}

// depth returns the index of a package's layer, or -1.
func depth(folder string) int {
	i := slices.IndexFunc(layers, func(l layer) bool { return slices.Contains(strings.Fields(l.folders), folder) })
	if parent := path.Dir(folder); i < 0 && parent != "." {
		return depth(parent)
	}
	return i
}

func TestImportsRunDownwards(t *testing.T) {
	for folder, files := range tree(t) {
		from := depth(folder)
		if from < 0 {
			t.Errorf("%s belongs to no layer: add it to the lowest that it fits, in layers_test.go", folder)
			continue
		}
		for _, file := range files {
			for _, spec := range file.Imports {
				imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
				if to := depth(path.Clean("./" + imported)); ours && to >= 0 && (to < from || layers[to].name == layers[from].shuns) {
					t.Errorf("%s, in the layer %q, must not import %s, in %q", folder, layers[from].name, spec.Path.Value, layers[to].name)
				}
			}
		}
	}
	for _, l := range layers {
		for _, folder := range strings.Fields(l.folders) {
			if found, _ := filepath.Glob(filepath.Join(Root, folder)); found == nil {
				t.Errorf("the layer %q names %s, which is gone", l.name, folder)
			}
		}
	}
}

// A handle's methods can be called without importing cl, so this goes by types.
func TestTheSchedulerMakesNoOpenCLCall(t *testing.T) {
	var folders []string
	for folder := range tree(t) {
		if depth(folder) == depth("scheduler") {
			folders = append(folders, folder)
		}
	}
	config := types.Config{Importer: compiled(t, folders)}
	for _, folder := range folders {
		p, err := build.ImportDir(filepath.Join(Root, folder), 0)
		must(t, err)
		positions, info := token.NewFileSet(), types.Info{Uses: map[*ast.Ident]types.Object{}}
		var files []*ast.File
		for _, name := range p.GoFiles {
			file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
			must(t, err)
			files = append(files, file)
		}
		_, err = config.Check(folder, positions, files, &info)
		must(t, err)
		for use, object := range info.Uses {
			if f, ok := object.(*types.Func); ok && callsOpenCL(f) {
				t.Errorf("%s: the scheduler calls %s", positions.Position(use.Pos()), f.FullName())
			}
		}
	}
}

// callsOpenCL reports whether f is a function of cl, or a method of one of its handles.
func callsOpenCL(f *types.Func) bool {
	receiver := f.Signature().Recv()
	return f.Pkg() != nil && f.Pkg().Path() == module+"/cl" && (receiver == nil || receiver.Type().Underlying() == types.Typ[types.Uintptr])
}
