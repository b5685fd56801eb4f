package promises

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/flowrun/flowrun"

// tree has the heads of each package's files for every system, without its
// tests, by the package's folder. Reading them here, and not through go list,
// also tells go test when a cached result is stale.
func tree(t *testing.T) map[string][]*ast.File {
	packages := map[string][]*ast.File{}
	must(t, fs.WalkDir(os.DirFS(Root), ".", func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case d.IsDir():
			_, notModule := os.Stat(filepath.Join(Root, path, "go.mod"))
			if notModule == nil || d.Name()[0] == '.' || slices.Contains([]string{"testdata", "node_modules", "bin", "dist"}, d.Name()) {
				return fs.SkipDir
			}
		case strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go"):
			var file *ast.File
			file, err = parser.ParseFile(token.NewFileSet(), filepath.Join(Root, path), nil, parser.ImportsOnly|parser.ParseComments)
			folder := filepath.ToSlash(filepath.Dir(path))
			packages[folder] = append(packages[folder], file)
		}
		return err
	}))
	return packages
}

// compiled returns an importer of these folders' packages and all that they import.
func compiled(t *testing.T, folders []string) types.Importer {
	list := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}")
	for _, folder := range folders {
		list.Args = append(list.Args, path.Join(module, folder))
	}
	list.Stderr = t.Output()
	out, err := list.Output()
	must(t, err)
	exports := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = file
	}
	return importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachPackageHasADocFile(t *testing.T) {
	for folder, files := range tree(t) {
		_, err := os.Stat(filepath.Join(Root, folder, "doc.go"))
		if oneFileProgram := files[0].Name.Name == "main" && len(files) == 1; err != nil && !oneFileProgram {
			t.Errorf("%s needs a doc.go that says what it owns and what it must not know", folder)
		}
	}
}
