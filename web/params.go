package web

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/params"
)

type param struct {
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Unit     string   `json:"unit,omitempty"`
	Default  string   `json:"default,omitempty"`
	Min      *float64 `json:"min,omitempty"`
	Max      *float64 `json:"max,omitempty"`
	Choices  []string `json:"choices,omitempty"`
	Required bool     `json:"required"`
	Live     bool     `json:"live"`
	Settable bool     `json:"settable"`
	Doc      string   `json:"doc"`
	Value    any      `json:"value"`
}

func (s *server) describe(described []flow.Param) []param {
	bound := func(text string) *float64 {
		if x, err := params.Float(text); err == nil {
			return &x
		}
		return nil
	}
	list := []param{}
	for _, p := range described {
		list = append(list, param{
			Name: p.Name, Type: p.Type, Unit: p.Unit, Default: p.Default, Min: bound(p.Min), Max: bound(p.Max), Choices: p.Choices,
			Required: p.Required, Live: p.Live, Settable: p.Live && (s.AllowEdit || steers(p)), Doc: p.Doc,
		})
	}
	return list
}

// tapsType is the type of a filter's taps: numbers or a design, and never a file.
const tapsType = "list or design"

// steers reports whether a parameter is a setting. Any other may hold code or name a file.
func steers(p flow.Param) bool {
	return slices.Contains([]string{"number", "integer", "complex", "boolean", "duration", tapsType}, p.Type) ||
		len(p.Choices) > 0 || p.Unit != "" || slices.Contains([]string{"args", "gain", "window"}, p.Name)
}

// isSetting reports whether a value is made of numbers and bare words, and so names no file.
func isSetting(value any) bool {
	switch v := value.(type) {
	case []any:
		return !slices.ContainsFunc(v, func(item any) bool { return !isSetting(item) })
	case string:
		_, err := params.Float(v)
		_, notDuration := time.ParseDuration(v)
		return err == nil || notDuration == nil || !strings.ContainsAny(v, `./\:`)
	}
	return false
}

// paramsOf describes a running block's parameters, or only the one named.
func (s *server) paramsOf(r *http.Request) (block string, _ []flow.Param, _ error) {
	block, name := r.URL.Query().Get("block"), r.URL.Query().Get("param")
	nodes := s.running.Graph().Nodes
	i := slices.IndexFunc(nodes, func(n *flow.Node) bool { return n.Name == block })
	if i < 0 || name != "" {
		if _, err := s.running.Get(block, name); err != nil || i < 0 {
			return "", nil, refusef(http.StatusNotFound, "%w", err)
		}
	}
	name, _, _ = strings.Cut(name, ".")
	return block, slices.DeleteFunc(flow.Params(nodes[i].Block), func(p flow.Param) bool { return name != "" && !strings.EqualFold(p.Name, name) }), nil
}

func (s *server) params(w http.ResponseWriter, r *http.Request) error {
	block, described, err := s.paramsOf(r)
	if err != nil {
		return err
	}
	list := s.describe(described)
	for i, p := range list {
		value, err := s.running.Get(block, p.Name)
		if err != nil {
			return err
		}
		list[i].Value = plain(reflect.ValueOf(value))
	}
	name := r.URL.Query().Get("param")
	if name == "" {
		return reply(w, list)
	}
	if len(list) == 0 {
		return refusef(http.StatusNotFound, "%q has no parameter %q", block, name)
	}
	if _, key, isEntry := strings.Cut(name, "."); isEntry {
		entries, _ := list[0].Value.(map[string]any)
		if list[0].Name, list[0].Value = list[0].Name+"."+key, entries[key]; entries[key] == nil {
			return refusef(http.StatusNotFound, "%q has no entry %q", block, name)
		}
	}
	return reply(w, list[0])
}

func (s *server) set(w http.ResponseWriter, r *http.Request) error {
	block, described, err := s.paramsOf(r)
	if err != nil {
		return err
	}
	name := r.URL.Query().Get("param")
	if name == "" || len(described) == 0 {
		return refusef(http.StatusNotFound, "name one of the parameters of %q, as param=NAME", block)
	}
	var value any
	if err := receive(w, r, &value); err != nil {
		return err
	}
	value = asTyped(value)
	if p := described[0]; p.Live && !s.AllowEdit && (!steers(p) || p.Type != tapsType && !isSetting(value)) {
		return refusef(http.StatusForbidden, "such a value of %s could run code or read files; start the run with --allow-edit", name)
	}
	if err := s.running.Set(block, name, value); err != nil {
		return err
	}
	return s.params(w, r)
}

// asTyped turns JSON into the form that a topology gives, where scalars are text.
func asTyped(value any) any {
	switch v := value.(type) {
	case json.Number, bool:
		return fmt.Sprint(v)
	case []any:
		for i := range v {
			v[i] = asTyped(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = asTyped(v[key])
		}
	}
	return value
}

// plain turns a parameter's Go value into what JSON can hold and a topology would say.
func plain(v reflect.Value) any {
	if !v.IsValid() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface || v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.IsNil() {
		return nil
	}
	switch x := v.Interface().(type) {
	case time.Duration:
		return x.String()
	case encoding.TextMarshaler:
		text, _ := x.MarshalText() // a value with no text is shown as none
		return string(text)
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return plain(v.Elem())
	case reflect.Float32, reflect.Float64:
		if x := v.Float(); math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Sprint(x)
		}
	case reflect.Complex64, reflect.Complex128:
		if c := v.Complex(); imag(c) != 0 {
			return plain(reflect.ValueOf([]float64{real(c), imag(c)}))
		}
		return plain(reflect.ValueOf(real(v.Complex())))
	case reflect.Slice, reflect.Array:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = plain(v.Index(i))
		}
		return items
	case reflect.Map:
		entries := map[string]any{}
		for key, entry := range v.Seq2() {
			entries[fmt.Sprint(key)] = plain(entry)
		}
		return entries
	case reflect.Struct:
		entries := map[string]any{}
		for field, entry := range v.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("param"), ","); name != "" && field.IsExported() && !entry.IsZero() {
				entries[name] = plain(entry)
			}
		}
		return entries
	case reflect.Func, reflect.Chan:
		return nil
	}
	return v.Interface()
}
