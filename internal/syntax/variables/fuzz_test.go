package variables

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/flowrun/flowrun/internal/diag/faults"
	"github.com/flowrun/flowrun/internal/syntax/document"
)

var seeds = []string{"round(rate / 240k)", "list[1] ** 2 % 3", "len(word) > 2 ? [pi, -1] : map.key", "named_rate('a_250k.cu8')", "max(list) + mod(x, 2)", "x.a && !word"}

// FuzzValue holds that a text gives either a value or a fault, and that a
// value from outside is never read as an expression.
func FuzzValue(f *testing.F) {
	for _, seed := range seeds {
		f.Add("${"+seed+"}", "2k")
		f.Add("a $${b} ${x} ${"+seed+"}", "${rate}")
	}
	f.Fuzz(func(t *testing.T, text, outside string) {
		quoted, _ := json.Marshal(text)
		doc, err := document.Parse("t.yaml", []byte(`{"rate": "2.4M", "list": [1, 2], "word": "abc", "map": {"key": 1}, "x": null, "echo": "<${x}>", "v": `+string(quoted)+`}`))
		if err != nil {
			return
		}
		var report faults.List
		entries := doc.Entries(doc.Root, document.Exact, &report)
		s := NewScope(doc, entries, &Budget{}, &report)
		s.Set("x", Outside(outside))
		if echo := s.Value(entries[5].Value); echo == nil || echo.Text != "<"+outside+">" {
			t.Errorf("%q from outside became %+v", outside, echo)
		}
		if v := s.Value(entries[6].Value); (v == nil) != (report.Err() != nil) {
			t.Errorf("%q gives %+v and %v", text, v, report.Err())
		} else if v != nil {
			Typed(v.Plain())
		}
	})
}

// FuzzFunction holds that an expression of x gives a value or an error, and the same each time.
func FuzzFunction(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed, 2.5)
	}
	f.Fuzz(func(t *testing.T, source string, x float64) {
		function, fault := Compile(source, map[string]any{"rate": "2.4M", "list": []any{"1", "2"}, "word": "abc", "map": map[string]any{"key": "1"}})
		if fault != nil {
			return
		}
		for _, x := range []any{x, []any{x}, map[string]any{"a": x}} {
			first, err := function.Of(x)
			if second, _ := function.Of(x); first == nil && err == nil || fmt.Sprint(first) != fmt.Sprint(second) {
				t.Errorf("%q of %v gives %v and then %v, with %v", source, x, first, second, err)
			}
		}
	})
}
