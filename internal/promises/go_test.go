package promises

import (
	"fmt"
	"go/types"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestPromisedGoAPI(t *testing.T) {
	var public []string
	for folder, files := range tree(t) {
		if files[0].Name.Name != "main" && !isInternal(folder) {
			public = append(public, folder)
		}
	}
	importer := compiled(t, public)
	var lines []string
	for _, folder := range public {
		p, err := importer.Import(path.Join(module, folder))
		must(t, err)
		l := listing{t: t, pkg: p, folder: strings.Replace(folder, ".", "flowrun", 1)}
		for _, name := range p.Scope().Names() {
			if object := p.Scope().Lookup(name); object.Exported() {
				l.object(object)
			}
		}
		lines = append(lines, l.lines...)
	}
	// A name stays a promise when the manual stops showing it.
	recorded := strings.Split(readText(t, Root+"/api/go.txt"), "\n")
	still := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !slices.Contains(recorded, line) })
	Hold(t, "go.txt", append(still, shown(lines, manualWords(t))...))
}

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }

// listing is a package's API as lines, such that a change which could stop
// another module from compiling alters or removes one.
type listing struct {
	t      *testing.T
	pkg    *types.Package
	folder string
	lines  []string
}

func (l *listing) add(name, format string, args ...any) {
	l.lines = append(l.lines, l.folder+"."+name+" "+fmt.Sprintf(format, args...))
}

func (l *listing) object(object types.Object) {
	switch name := object.Name(); object := object.(type) {
	case *types.Const:
		l.add(name, "const %s = %s", l.text(object.Type()), object.Val().ExactString())
	case *types.Var:
		l.add(name, "var %s", l.text(object.Type()))
	case *types.Func:
		l.add(name, "%s", l.text(object.Type()))
	case *types.TypeName:
		if named, ok := object.Type().(*types.Named); ok {
			l.named(name, named)
		} else {
			l.add(name, "= %s", l.text(types.Unalias(object.Type())))
		}
	}
}

func (l *listing) named(name string, t *types.Named) {
	head := "type" + l.typeParams(t.TypeParams())
	switch under := t.Underlying().(type) {
	case *types.Struct:
		l.add(name, "%s struct", head)
		l.fields(name, t, under)
	case *types.Interface:
		l.add(name, "%s %s", head, l.demands(under))
	default:
		l.add(name, "%s %s", head, l.text(under))
	}
	ofValue := types.NewMethodSet(t)
	for _, set := range []*types.MethodSet{ofValue, types.NewMethodSet(types.NewPointer(t))} {
		for m := range set.Methods() {
			if receiver := "method"; m.Obj().Exported() {
				if ofValue.Lookup(nil, m.Obj().Name()) == nil {
					receiver = "*method"
				}
				l.add(name+"."+m.Obj().Name(), "%s%s", receiver, strings.TrimPrefix(l.text(m.Type()), "func"))
			}
		}
	}
}

// fields lists those of s, and of the unexported types that it embeds, that a user of outer can reach.
func (l *listing) fields(name string, outer types.Type, s *types.Struct) {
	for f := range s.Fields() {
		if found, path, _ := types.LookupFieldOrMethod(outer, true, nil, f.Name()); f.Exported() && found == f {
			kind := "field"
			if len(path) > 1 {
				kind = "promoted field" // a literal cannot set it
			}
			l.add(name+"."+f.Name(), "%s %s", kind, l.text(f.Type()))
		}
		embedded := f.Type()
		if pointer, ok := embedded.(*types.Pointer); ok {
			embedded = pointer.Elem()
		}
		if inner, ok := embedded.Underlying().(*types.Struct); ok && f.Embedded() && !f.Exported() {
			l.fields(name, outer, inner)
		}
	}
}

// demands is on one line, since a further method breaks those who implement an interface.
func (l *listing) demands(i *types.Interface) string {
	if !i.IsMethodSet() {
		return l.text(i)
	}
	var names []string
	for m := range i.Methods() {
		names = append(names, m.Name())
	}
	return "interface{" + strings.Join(names, ", ") + "}"
}

func (l *listing) typeParams(list *types.TypeParamList) string {
	var params []string
	for p := range list.TypeParams() {
		params = append(params, p.Obj().Name()+" "+l.text(p.Constraint()))
	}
	if params == nil {
		return ""
	}
	return "[" + strings.Join(params, ", ") + "]"
}

// text leaves out the names of a function's parameters, which are no promise.
func (l *listing) text(t types.Type) string {
	if f, ok := t.(*types.Signature); ok {
		in, out := l.texts(f.Params()), l.texts(f.Results())
		if last := len(in) - 1; f.Variadic() {
			in[last] = "..." + strings.TrimPrefix(in[last], "[]")
		}
		results := strings.Join(out, ", ")
		if len(out) > 1 {
			results = "(" + results + ")"
		}
		return strings.TrimSpace(fmt.Sprintf("func%s(%s) %s", l.typeParams(f.TypeParams()), strings.Join(in, ", "), results))
	}
	return types.TypeString(t, func(p *types.Package) string {
		if strings.HasPrefix(p.Path(), module) && isInternal(p.Path()) {
			l.t.Errorf("%s shows %s, which would make an internal type a promise", l.folder, t)
		}
		if p == l.pkg {
			return ""
		}
		return p.Name()
	})
}

func (l *listing) texts(tuple *types.Tuple) (texts []string) {
	for v := range tuple.Variables() {
		texts = append(texts, l.text(v.Type()))
	}
	return texts
}
