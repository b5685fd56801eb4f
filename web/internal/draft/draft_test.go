package draft

import (
	"strings"
	"testing"
)

const radio = `# The head.
Blocks:
  in:   {type: source,   rate: 1M}   # lined up

  # About the filter.
  low: &low
    type:  fir     # stays
    taps:
    - 1
    - 2
    decimate: 4 # by four
  twin: *low
  sum:  {type: add}
  # The foot.

connect:
  - in -> low -> sum.a -> twin   # the chain
  - IN  ->  sum.b
`

const lined = `blocks:
  # old: {type: file}
  in:    { type: source,  rate: 1M }    # the radio

  # Takes the noise out,
  # at a price.
  low:
    type:   fir

  # Too long for a line.
  wide:  {a: 1,
          b:  2, c: '#'}
  # Set the level, and go out.
  gain:  {type: gain}
  out:   {type: sink}
`

func TestChangesTouchOnlyTheirLines(t *testing.T) {
	for _, c := range []struct {
		text   string
		change Change
		edits  []string
	}{
		{radio, Change{Op: "add", Block: "a: b", Type: "copy"}, []string{"add}\n", "add}\n  'a: b': {type: copy}\n"}},
		{radio, Change{Op: "set", Block: "low", Param: "Decimate", Value: "8"}, []string{"4 #", "8 #"}},
		{radio, Change{Op: "set", Block: "low", Param: "taps", Value: "[3, 4]"}, []string{"\n    - 1\n    - 2", " [3, 4]"}},
		{radio, Change{Op: "set", Block: "low", Param: "decimate"}, []string{"    decimate: 4 # by four\n", ""}},
		{radio, Change{Op: "set", Block: "sum", Param: "x", Value: "${a}, b"}, []string{"{type: add}", "{type: add, x: '${a}, b'}"}},
		{radio, Change{Op: "set", Block: "twin", Param: "decimate", Value: "2"}, []string{"*low", "{<<: *low, decimate: 2}"}},
		{radio, Change{Op: "connect", From: "sum", To: "twin.in"}, []string{"sum.b\n", "sum.b\n  - sum -> twin.in\n"}},
		{radio, Change{Op: "disconnect", From: "in", To: "sum.b"}, []string{"  - IN  ->  sum.b\n", ""}},
		{radio, Change{Op: "disconnect", From: "low", To: "sum.a"}, []string{" -> sum.a -> twin   # the chain", "                    # the chain\n  - sum -> twin"}},
		{radio, Change{Op: "remove", Block: "In"}, []string{
			"  in:   {type: source,   rate: 1M}   # lined up\n", "", "  - IN  ->  sum.b\n", "", "in -> low", "low", "twin   #", "twin         #", "Blocks:\n  in:   {type: source,   rate: 1M}   # lined up\n\n", "Blocks:\n",
		}},
		{lined, Change{Op: "set", Block: "in", Param: "rate", Value: "2.4M"}, []string{"1M }    #", "2.4M }  #"}},
		{lined, Change{Op: "set", Block: "in", Param: "rate", Value: "2.048000M"}, []string{"1M }    #", "2.048000M } #"}},
		{lined, Change{Op: "set", Block: "in", Param: "rate"}, []string{",  rate: 1M }    #", " }               #"}},
		{lined, Change{Op: "set", Block: "in", Param: "x", Value: "1"}, []string{"1M }    #", "1M, x: 1 } #"}},
		{lined, Change{Op: "set", Block: "wide", Param: "b", Value: "33"}, []string{"b:  2", "b:  33"}},
		{lined, Change{Op: "set", Block: "low", Param: "type", Value: "iir"}, []string{"fir", "iir"}},
		{lined, Change{Op: "add", Block: "x", Type: "copy"}, []string{"sink}\n", "sink}\n  x:     {type: copy}\n"}},
		{lined, Change{Op: "remove", Block: "low"}, []string{"  # Takes the noise out,\n  # at a price.\n  low:\n    type:   fir\n\n", ""}},
		{lined, Change{Op: "remove", Block: "wide"}, []string{"  # Too long for a line.\n  wide:  {a: 1,\n          b:  2, c: '#'}\n", ""}},
		{lined, Change{Op: "remove", Block: "gain"}, []string{"  gain:  {type: gain}\n", ""}},
		{lined, Change{Op: "remove", Block: "in"}, []string{"  in:    { type: source,  rate: 1M }    # the radio\n", ""}},
		{"blocks:\n  # Mine.\n  a: {}\n\n  b: {}\n", Change{Op: "remove", Block: "a"}, []string{"  # Mine.\n  a: {}\n\n", ""}},
		{"blocks: {a: {}, b: {}}  # both\n", Change{Op: "connect", From: "a", To: "b"}, []string{"both\n", "both\nconnect:\n  - a -> b\n"}},
		{"{blocks: {a: {}}}", Change{Op: "add", Block: "b", Type: "copy"}, []string{"{blocks: {a: {}}}", "blocks:\n  a: {}\n  b: {type: copy}\n"}},
		{"blocks:\n  a: {}\nconnect:\n  - a -> a\n\n# end\n", Change{Op: "disconnect", From: "a", To: "a"}, []string{"\n  - a -> a", " []"}},
	} {
		d, err := Parse("radio.yaml", c.text)
		if err == nil {
			err = d.Apply(c.change)
		}
		if err != nil {
			t.Errorf("%+v: %v", c.change, err)
		} else if want := strings.NewReplacer(c.edits...).Replace(c.text); d.Text() != want {
			t.Errorf("%+v gave:\n%s\nwant:\n%s", c.change, d.Text(), want)
		}
	}
}

func TestChangesThatMakeNoSenseAreRefused(t *testing.T) {
	for _, c := range []Change{
		{Op: "add", Block: "sum"}, {Op: "add", Block: "a.b"}, {Op: "remove", Block: "none"}, {Op: "rename"},
		{Op: "remove", Block: "low"}, // twin needs its anchor
		{Op: "connect", From: "in", To: "none"}, {Op: "disconnect", From: "in", To: "twin"}, {Op: "set", Block: "in", Param: "x", Value: "[1"},
	} {
		d, _ := Parse("radio.yaml", radio)
		if d.Apply(c) == nil {
			t.Errorf("%+v gave:\n%s", c, d.Text())
		}
	}
}
