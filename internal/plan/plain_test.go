package plan_test

import (
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/plan"
)

func TestAPlanIsPlainData(t *testing.T) {
	seen := map[reflect.Type]bool{}
	var visit func(kind reflect.Type, path string)
	visit = func(kind reflect.Type, path string) {
		if seen[kind] {
			return
		}
		seen[kind] = true
		switch kind.Kind() {
		case reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer:
			t.Errorf("%s is a %s", path, kind)
		case reflect.Map:
			visit(kind.Key(), path)
			visit(kind.Elem(), path)
		case reflect.Pointer, reflect.Slice, reflect.Array:
			visit(kind.Elem(), path)
		case reflect.Struct:
			for field := range kind.Fields() {
				visit(field.Type, path+"."+field.Name)
			}
		}
	}
	visit(reflect.TypeFor[plan.Plan](), "Plan")
}

// logger has a parameter named path that is no file.
type logger struct {
	In   flow.Input
	Path string    `param:"path"`
	Log  flow.Path `param:"log"`
}

func (b *logger) Setup(s *flow.Setup) error {
	s.Writes = []string{string(b.Log)}
	return nil
}

func (*logger) Work(*flow.Env) error { return nil }

func TestOnlyWhatABlockDeclaresIsAFile(t *testing.T) {
	planWith := func(log string) error {
		printing := own()
		printing.writes = []string{"-"}
		_, _, err := plan.Make(line(source(0, 0), printing, &logger{Path: "-", Log: flow.Path(log)}), with(cpu))
		return err
	}
	if err := planWith(filepath.Join(t.TempDir(), "log")); err != nil {
		t.Error(err)
	}
	if err := planWith("-"); err == nil || !strings.Contains(err.Error(), "prints to standard output") {
		t.Errorf("with the log on standard output: %v", err)
	}
	err := planWith(filepath.Join(t.TempDir(), "absent", "log"))
	if fault, ok := errors.AsType[*flow.Error](err); !ok || fault.Param != "log" {
		t.Errorf("with the log in no folder: %#v", err)
	}
}
