// Crosscheck type-checks the command for the other systems that flowrun ships
// for. Compiling for one takes minutes; this takes seconds, because it skips
// the bodies of other modules' functions. It does not check assembly or link.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
)

// listed is a package as go list describes it.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string // the standard library's vendored imports
	Module          struct{ Main bool }
}

type checker struct {
	positions *token.FileSet
	parsed    map[string]*ast.File // most files serve every system
}

func main() {
	log.SetFlags(0)
	debug.SetGCPercent(400) // nearly all that it allocates stays in use
	c := checker{token.NewFileSet(), map[string]*ast.File{}}
	for _, system := range []string{"linux/arm64", "darwin/arm64", "windows/amd64"} {
		if err := c.check(system); err != nil {
			log.Fatalf("for %s:\n%v", system, err)
		}
	}
}

func (c checker) check(system string) error {
	goos, arch, _ := strings.Cut(system, "/")
	list := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap,Module", "./cmd/flowrun")
	list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+arch), os.Stderr
	out, err := list.Output()
	if err != nil {
		return err
	}
	checked := map[string]*types.Package{}
	// A package is listed after those that it imports.
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			return err
		}
		files, err := c.parse(p)
		if err != nil {
			return err
		}
		var faults []error
		config := types.Config{
			Importer: importer{checked, p.ImportMap}, Sizes: types.SizesFor("gc", arch), IgnoreFuncBodies: !p.Module.Main,
			Error: func(err error) { faults = append(faults, err) },
		}
		if checked[p.ImportPath], err = config.Check(p.ImportPath, c.positions, files, nil); err != nil {
			return errors.Join(faults...)
		}
	}
	return nil
}

func (c checker) parse(p listed) (files []*ast.File, err error) {
	for _, name := range p.GoFiles {
		path := filepath.Join(p.Dir, name)
		if c.parsed[path] == nil {
			if c.parsed[path], err = parser.ParseFile(c.positions, path, nil, parser.SkipObjectResolution); err != nil {
				return nil, err
			}
		}
		files = append(files, c.parsed[path])
	}
	return files, nil
}

type importer struct {
	checked map[string]*types.Package
	renamed map[string]string
}

func (i importer) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if vendored, ok := i.renamed[path]; ok {
		path = vendored
	}
	if p := i.checked[path]; p != nil {
		return p, nil
	}
	return nil, fmt.Errorf("go list did not give %s", path)
}
