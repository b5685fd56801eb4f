package topologies

import (
	"fmt"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/internal/diag/limits"
)

const two = "blocks:\n  aa: {type: probe}\n  filter: {type: probe}\n"

func withParams(params string) string {
	return "vars: {rate: 2.4M, word: 3m, list: [1]}\nblocks:\n  b: {type: probe, " + params + "}\n"
}

var faultCases = []struct{ text, want string }{
	{"", ":1: …no topology"},
	{"- a\n", ":1: …no topology"},
	{"vars: {}\n", "no blocks"},
	{"blocks: [a]\n", ":1:9: blocks must be a mapping"},
	{"block:\n  a: {type: probe}\n", `:1:1: unknown key "block"…did you mean "blocks"`},
	{two + "conect: []\n", `:4:1: …did you mean "connect"`},
	{"variables: {x: 1}\nblocks: {a: {type: probe, rate: '${x}'}}\n", `:1:1: …did you mean "vars"`},
	{"version: 2\n" + two, `:1:1: unknown topology version "2"`},
	{two + "Blocks: {}\n", `:4:1: "Blocks" is given twice, first on line 1`},
	{two + "  aa: {type: probe}\n", ":4:3: …first on line 2"},
	{two + "---\n" + two, ":5:1: a second YAML document"},
	{two + "ports: {}\n", ":4:1: …composite"},

	{two + "\tc: {type: probe}\n", ":4: a tab"},
	{two + "  c:\n  \ttype: probe\n", ":5: a tab"},
	{two + " c: {type: probe}\n", ":4: not valid YAML…indentation"},
	{two + "  c: {type: probe\n  d: {type: probe}\n", ":4: …close each {"},
	{two + "  c: {type: probe, text: \"a\", path: ${x}.bin}\n", `:4:37: …write "${x}.bin"`},
	{two + "  c: {type: probe,\n      taps: [1, ${x / 2}]}\n", `:5:17: …write "${x / 2}"`},
	{two + "  c: {type: probe, path: \"C:\\data\"}\n", ":4: …single quotes"},
	{two + "  c: {type: probe, path: caf\xe9}\n", ":4:29: …UTF-8"},
	{two + "  c:\n    type:\u00a0probe\n    rate: 1\n", ":5:10: a no-break space"},
	{two + "  c: {type: probe, rate:\u00a01}\n", ":4:20: …no-break space"},
	{"```yaml\n" + two + "```\n", ":1: a Markdown fence"},
	{two + "  c: *base\n", ":4: …&name"},
	{two + "  c: &c {type: probe, taps: *c}\n", ":4:29: …inside its own anchor"},
	{two + "  c: {type: probe, <<: 3}\n", ":4:24: only a mapping"},
	{two + "  c: !include c.yaml\n", ":4:6: unknown YAML tag"},

	{two + "  c: probe\n", `:4:3: block "c": a block is a mapping`},
	{two + "  c: {rate: 1}\n", ":4:3: …no type"},
	{two + "  c: {type: prob}\n", `:4:7: …did you mean "probe"`},
	{two + "  c.d: {type: probe}\nconnect: [aa -> c.d]\n", ":4:3: …a name cannot"},
	{two + "  c: {type: reader, pth: x}\n", `:4:21: …did you mean "path"`},
	{two + "  c: {type: reader}\n", `:4:3: …"path" is missing`},
	{two + "  c: {type: reader, path: '${x}'}\n", `:4:27: unknown variable "x"`},
	{two + "  c:\n    type: probe\n    txt: |\n      a\n", `:6:5: …did you mean "text"`},
	{two + "  c:\n    type: probe\n    args:\n      a: 1\n      b: 2m\n", ":8:7: …ambiguous"},
	{withParams("rate: 1, Rate: 2"), ":3:29: …twice"},
	{withParams("rate: 2,4M"), ":3:28: the comma"},
	{withParams("rate:2"), ":3:20: …space after the colon"},

	{withParams(`rate: "${rat}"`), `:3:26: …did you mean "rate"`},
	{withParams(`rate: "${rate"`), "not closed"},
	{withParams(`rate: "${rate /}"`), ":3:26: ${rate /}"},
	{withParams(`rate: "${rate / 0}"`), "Inf"},
	{withParams(`rate: "${word * 2}"`), "ambiguous"},
	{withParams(`rate: "${list[3]}"`), "out of range"},
	{withParams(`text: "a${list}"`), "whole value"},
	{withParams(`rate: "${sqr(2)}"`), `did you mean "sqrt"`},
	{withParams(`text: "${now()}"`), `unknown function "now"`},
	{withParams(`text: "${repeat('a', 1e9)}"`), `unknown function "repeat"`},
	{withParams(`taps: "${1..1000000000}"`), "not available"},
	{withParams(`text: "${let a = 1; a}"`), "not available"},
	{"vars: {a: '${b}', b: '${a + 1}'}\n" + two, ":1:8: …a -> b -> a"},
	{"vars: {a: }\nblocks: {b: {type: reader, path: '${a}'}}", ":1:8: …--set a=VALUE"},

	{two + "connect:\n  - aa -> fliter\n", `:5:11: unknown block "fliter"…did you mean "filter"`},
	{two + "connect:\n  - aa ->\n", ":5:…a name is missing"},
	{two + "connect:\n  - aa => filter\n", `:5:5: "=>" is not the arrow`},
	{two + "connect:\n  - [aa, filter]\n", ":5:5: a chain is"},
	{two + "connect:\n  - aa -> filter, aa\n", ":5:11: …not one name"},
	{two + "connect:\n  - aa. -> filter\n", ":5:5: …aa.PORT"},
	{two + "connect:\n  - aa -> ${x}\n", ":5:11: …cannot hold a variable"},
}

func TestEachFaultIsReportedOnce(t *testing.T) {
	for _, c := range faultCases {
		t.Run(c.want, func(t *testing.T) {
			_, err := parse(c.text)
			wantFaults(t, err, c.want)
		})
	}
}

func TestFaultsComeTogetherInOrder(t *testing.T) {
	_, err := parse("connect: [a -> nope]\nblocks:\n  a: {type: probe, taps: 1, rate: x}\n  b: {type: what}\nvars: {input: '${y}'}\n", "inptu", "1")
	wantFaults(t, err, `--set…did you mean "input"`, ":1:16:", ":3:20:", ":3:29:", ":4:7:", ":5:15:")
}

func repeated(n int, format string) string {
	var s strings.Builder
	for i := range n {
		fmt.Fprintf(&s, format, i, i+1)
	}
	return s.String()
}

func TestLimits(t *testing.T) {
	for want, text := range map[string]string{
		"8 MiB":           strings.Repeat("#", limits.FileBytes+1),
		"list entries":    "vars: {a: [" + strings.Repeat("1,", 1_000_001) + "]}",
		"64 levels":       "vars: " + strings.Repeat("[", 70) + strings.Repeat("]", 70),
		"max depth":       "vars: " + strings.Repeat("[", 20_000),
		"aliases expand":  "vars:\n  v0: &v0 [1]\n" + repeated(40, "  v%[2]d: &v%[2]d [*v%[1]d, *v%[1]d]\n") + two,
		"variables and":   "vars:\n  v0: [1]\n" + repeated(40, "  v%[2]d: ['${v%[1]d}', '${v%[1]d}']\n") + two,
		"1000 levels":     "vars:\n" + repeated(1001, "  v%d: ${v%d}\n") + "  v1001: 1\n" + two,
		"1000 characters": withParams(`rate: "${` + strings.Repeat("1+", 600) + `1}"`),
	} {
		t.Run(want, func(t *testing.T) {
			_, err := parse(text)
			wantFaults(t, err, want)
		})
	}
	_, err := parse("blocks:\n" + repeated(500, "  b%d: {type: x%d}\n"))
	if !strings.Contains(fmt.Sprint(err), "stopped after 100 faults") {
		t.Errorf("no limit on faults: %.200v", err)
	}
}

func large(blocks, taps int) string {
	return "blocks:\n  b0: {type: probe, taps: [" + strings.Repeat("-1.2345678901234567e-05, ", taps) + "]}\n" +
		repeated(blocks-1, "  b%[2]d: {type: probe, rate: '${%[1]d * 2}'}\n") + "connect:\n" + repeated(blocks-1, "  - b%d -> b%d\n")
}

func TestLargeRealUse(t *testing.T) {
	g := mustParse(t, large(2000, 100_000))
	if taps := g.Nodes[0].Block.(*probe).Taps; len(g.Nodes) != 2000 || len(g.Edges) != 1999 || len(taps) != 100_000 {
		t.Errorf("%d blocks, %d edges, %d taps", len(g.Nodes), len(g.Edges), len(taps))
	}
}

// The bytes a second stay level if loading is linear.
func BenchmarkParse(b *testing.B) {
	for _, size := range [][2]int{{2000, 1}, {20_000, 1}, {1, 30_000}, {1, 300_000}} {
		b.Run(fmt.Sprintf("blocks=%d/taps=%d", size[0], size[1]), func(b *testing.B) {
			text := large(size[0], size[1])
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := parse(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
