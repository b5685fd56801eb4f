//go:build linux

package main

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	savedTopology = `vars: {gain: 3}
blocks:
  in: {type: file_source, path: "données 1/in.f32", rate: 1 MHz}
  k:
    type: opencl_kernel
    source: données 1/k.cl
    include: mes en-têtes
    args: {gain: "${gain}"}
    tail: pad
  sum: {type: add}
  out: {type: file_sink, path: données 1/out.f32}
connect:
  - in -> k -> sum.a -> out
  - in -> sum.b
`
	savedKernel = `#include "sub/é 1.h"
kernel void k(global const float* in, global float* out, float gain) { // “prose” – in a comment
  out[get_global_id(0)] = in[get_global_id(0)] * (gain - ONE);
}
`
)

func savedFolder(t *testing.T, topology, kernel string) folder {
	const header = "\ufeff#define ONE \\\r\n  1\r\n"
	return newFolder(t, "mon dossier/t.yaml", topology, "mon dossier/données 1/k.cl", kernel, "mon dossier/données 1/in.f32", ramp(10, 1),
		"mon dossier/mes en-têtes/sub/é 1.h", header, "mon dossier/mes en-têtes/l'autre  é.h", header)
}

func edited(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func TestFilesAsPeopleSaveThemGiveTheSameItems(t *testing.T) {
	both := func(change func(string) string) [2]string {
		return [2]string{change(savedTopology), change(savedKernel)}
	}
	for name, files := range map[string][2]string{
		"CRLF, with a mark": both(func(s string) string { return "\ufeff" + edited(s, "\n", "\r\n") }),
		"CR":                both(func(s string) string { return edited(s, "\n", "\r") }),
		"UTF-16": both(func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		}),
		"letter case and spaces": {edited(savedTopology, "type", "Type", "add", "ADD", "sum.a", "Sum.A", "pad", "Pad", "connect", "CONNECT", "1 MHz", "1\u202fMHz", " -> ", "\u00a0->\t"), savedKernel},
		"backslashes":            {edited(savedTopology, `"données 1/in.f32"`, `'données 1\in.f32'`, "1/", `1\`), edited(savedKernel, "sub/", `sub\`)},
		"-I and <>":              {edited(savedTopology, "include: mes en-têtes", `options: -I "..\mes en-têtes"`), edited(savedKernel, `"sub/é 1.h"`, "<l'autre  é.h>")},
	} {
		f := savedFolder(t, files[0], files[1])
		if f.command("mon dossier/t.yaml").ends(0); f.read("mon dossier/données 1/out.f32") != ramp(10, 3) {
			t.Errorf("%s: wrong output", name)
		}
	}
}

func TestWhatOnlyLooksRightIsNamed(t *testing.T) {
	const out = "données 1/out.f32"
	for _, c := range []struct{ from, to, place, cause, remedy string }{
		{out, "“out.f32”", "t.yaml:11:32:", "curly quote", "smart quotes"},
		{`"${gain}"`, "“${gain}”", "t.yaml:8:18:", "curly quote", "smart quotes"},
		{out, "out.f32\u00a0", "t.yaml:11:39:", "no-break space", "plain space"},
		{"tail: pad", "tail: pad\u00a0# why", "t.yaml:9:14:", "no-break space", "plain space"},
		{"  sum:", "\u2003\u2003sum:", "t.yaml:10:1:", "U+2003", "plain space"},
		{"connect", "\u200bconnect", "t.yaml:12:1:", "U+200B", "delete it"},
		{"  - in", "  – in", "t.yaml:13:3:", "U+2013", "type -"},
		{"-> sum.b", "→ sum.b", "t.yaml:14:5:", `"→" is not the arrow`, "type ->"},
		{"-> sum.b", "–> sum.b", "t.yaml:14:5:", `"–>" is not the arrow`, "type ->"},
		{"-> sum.b", "--> sum.b", "t.yaml:14:5:", `"-->" is not the arrow`, "type ->"},
		{"  sum:", "\tsum:", "t.yaml:10:", "a tab", "spaces"},
		{"vars", "# caf\xe9\nvars", "t.yaml:1:6:", "0xe9", "UTF-8"},
		{"vars", "v\x00a\x00", "t.yaml:1:2:", "UTF-16", "UTF-8"},
		{"vars", `{\rtf1\ansi vars`, "t.yaml:1:1:", "rich text", "plain text"},
		{out, `"data\new.f32"`, "t.yaml:11:26:", "control character", "single quotes"},
		{out, `C:\data\out.f32`, "t.yaml:11:26:", "path on Windows", "relative to the topology"},
		{"k.cl", "K.CL", "t.yaml:6:5:", "does not exist", `did you mean "k.cl"`},

		{"void k", "void\u00a0k", "k.cl:2:12:", "no-break space", "plain space"},
		{"gain - ONE", "gain − ONE", "k.cl:3:56:", "U+2212", "type -"},
		{`"sub/é 1.h"`, "“sub/é 1.h”", "k.cl:1:10:", "curly quote", "smart quotes"},
	} {
		f := savedFolder(t, edited(savedTopology, c.from, c.to), edited(savedKernel, c.from, c.to))
		f.command("mon dossier/t.yaml").ends(exitRefused, c.place, c.cause, c.remedy)
	}
	f := newFolder(t, "t.yaml", through(copying, "type: opencl_kernel, source: \u00e9.cl"), "e\u0301.cl", scaleKernel)
	f.command("t.yaml").ends(exitRefused, "t.yaml:5:", "accents encoded another way")
}
