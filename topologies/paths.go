package topologies

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/diag/suggest"
	"github.com/flowrun/flowrun/internal/sampleio/address"
	"github.com/flowrun/flowrun/internal/syntax/document"
	"github.com/flowrun/flowrun/internal/syntax/variables"
)

// resolvePath makes a path that was written in dir relative to the working directory.
func resolvePath(dir, path string) string {
	scheme, _ := address.Split(path)
	if dir != "" && scheme == "" && runtime.GOOS != "windows" {
		path = strings.ReplaceAll(path, `\`, "/") // so that a topology from Windows runs here
	}
	return address.Resolve(dir, path)
}

var windowsRoot = regexp.MustCompile(`^(?:[A-Za-z]:[\\/]|\\\\)`)

// soundPath catches the paths from Windows that would otherwise name, and
// create, some other file. A value from outside is left as it is.
func (u *use) soundPath(node *flow.Node, param string, path *variables.Value) bool {
	switch {
	case path.Dir == "":
		return true
	case strings.ContainsFunc(path.Text, unicode.IsControl):
		u.fault(node, param, "write / between folders, or use single quotes: in double quotes, \\ starts an escape", "the path %q has a control character in it", path.Text)
	case windowsRoot.MatchString(path.Text) && runtime.GOOS != "windows":
		u.fault(node, param, "give the file's path on this machine, or one relative to the topology", "%s is a path on Windows", path.Text)
	default:
		return true
	}
	return false
}

// resolveNestedPaths resolves each flow.Path inside a list, mapping or struct
// parameter. Only the decoded field tells which of its texts are paths.
func resolveNestedPaths(block flow.Block, s setting) {
	holder := reflect.Indirect(reflect.ValueOf(params.Unwrap(block)))
	if holder.Kind() != reflect.Struct {
		return
	}
	info, _ := params.Find(block, s.name)
	for _, f := range reflect.VisibleFields(holder.Type()) {
		if f.IsExported() && info.Type != "path" && paramName(f) == info.Name {
			resolveIn(holder.FieldByIndex(f.Index), s.value)
		}
	}
}

func paramName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("param"), ",")
	return name
}

// resolveIn walks a field beside the value that it was decoded from.
func resolveIn(field reflect.Value, v *variables.Value) {
	if field.Kind() == reflect.Slice && params.IsNumber(field.Type().Elem()) {
		return // a table may have millions
	}
	switch field.Kind() {
	case reflect.String:
		if field.Type() == reflect.TypeFor[flow.Path]() && field.CanSet() {
			dir, _ := dirOf(v, field.String())
			field.SetString(resolvePath(dir, field.String()))
		}
	case reflect.Pointer:
		resolveIn(field.Elem(), v)
	case reflect.Slice, reflect.Array:
		for i := range field.Len() {
			item := v
			if v.Kind == variables.List && len(v.Items) == field.Len() {
				item = v.Items[i]
			}
			resolveIn(field.Index(i), item)
		}
	case reflect.Map:
		items := map[string]*variables.Value{}
		for i, k := range v.Keys {
			items[k.Name] = v.Items[i]
		}
		for _, key := range field.MapKeys() {
			entry := reflect.New(field.Type().Elem()).Elem()
			entry.Set(field.MapIndex(key))
			resolveIn(entry, cmp.Or(items[key.String()], v))
			field.SetMapIndex(key, entry)
		}
	case reflect.Struct:
		for f, value := range field.Fields() {
			i := slices.IndexFunc(v.Keys, func(k variables.Key) bool { return strings.EqualFold(k.Name, paramName(f)) })
			if f.IsExported() && i >= 0 {
				resolveIn(value, v.Items[i])
			} else if f.IsExported() {
				resolveIn(value, v)
			}
		}
	}
}

// dirOf finds text in v and returns the folder that it was written in.
func dirOf(v *variables.Value, text string) (string, bool) {
	for _, item := range v.Items {
		if dir, ok := dirOf(item, text); ok {
			return dir, true
		}
	}
	if v.Kind == variables.Text && v.Text == text {
		return v.Dir, true
	}
	return "", false
}

// realPath gives every name of a file the same spelling.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// suggestFile words the remedy for a topology file that cannot be read.
func suggestFile(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path)) // an unreadable folder has nothing to suggest
	var names []string
	for _, e := range entries {
		if document.HasExtension(e.Name()) && e.Name() != filepath.Base(path) {
			names = append(names, e.Name())
		}
	}
	if len(names) == 0 {
		return "give the path of a YAML or JSON file"
	}
	return suggest.Name(filepath.Base(path), "files there", names)
}
