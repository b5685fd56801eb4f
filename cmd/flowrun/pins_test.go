//go:build linux

package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// twoPrograms puts two in the folder plugins, and returns the sum of the one called good.
// ran says which of them have been run since it was last called.
func (f folder) twoPrograms() (sum string, ran func() string) {
	f.must(os.Mkdir(f.path("plugins"), 0o777))
	for _, name := range []string{"other", "good"} {
		script := []byte("#!/bin/sh\n: > " + name + ".ran\n")
		f.must(os.WriteFile(f.path("plugins/"+name), script, 0o777))
		sum = fmt.Sprintf("%x", sha256.Sum256(script))
	}
	return sum, func() string {
		var names []string
		marks, _ := filepath.Glob(f.path("*.ran"))
		for _, mark := range marks {
			names = append(names, strings.TrimSuffix(filepath.Base(mark), ".ran"))
			f.must(os.Remove(mark))
		}
		return strings.Join(names, " ")
	}
}

func TestOnlyWhatATopologyPinsIsRun(t *testing.T) {
	f := newFolder(t)
	sum, ran := f.twoPrograms()
	for _, c := range []struct{ block, flag, ran, says string }{
		{block: "{type: mine}", ran: "good other"},
		{block: "{type: mine}\n  # sha256: SUM\n  more: {type: copy, size: 1}", ran: "good other"},
		{block: "{type: mine, sha256: SUM}", ran: "good", says: "other is not pinned"},
		{block: "{type: mine, sha256: SUM}\n  more: {type: theirs}", ran: "good"},
		{block: "{type: mine, sha265: SUM}", ran: "good"},
		{block: "{type: mine, sha256: SUM, node: far}", flag: "--local", ran: "good"},
		{block: "{type: mine, sha256: SUM, node: far}\n  more: {type: theirs}"},
		{block: "{type: mine, sha256: SUM", says: "may hide its pins"},
		{block: "{tpye: mine, sha256: SUM}", says: "no type"},
		{block: "{type: copy, sha256: SUM}"},
		{block: `{type: mine, sha256: "${absent}"}`, says: "absent"},
		{block: "{type: absent.yaml}", says: "cannot read"},
		{block: `{type: mine, sha256: " "}`, says: "is empty"},
		{block: "{type: mine, sha256: }", says: "is empty"},
	} {
		text := "blocks:\n  in: {type: signal_source}\n  out: {type: null_sink}\n  mid: " +
			strings.ReplaceAll(c.block, "SUM", sum) + "\nconnect: [in -> mid -> out]\n"
		f.must(os.WriteFile(f.path("t.yaml"), []byte(text), 0o666))
		for _, path := range []string{"t.yaml", "/dev/stdin"} {
			p := f.command(strings.Fields("check " + path + " --plugin-dir plugins " + c.flag)...)
			p.Stdin = strings.NewReader(text)
			p.ends(2, c.says)
			if got := ran(); got != c.ran {
				t.Errorf("%s in %s: ran %q, want %q", c.block, path, got, c.ran)
			}
		}
	}
}

func TestCommandsWithoutATopologyTakePins(t *testing.T) {
	f := newFolder(t)
	sum, ran := f.twoPrograms()
	for _, verb := range []string{"node", "blocks", "schema"} {
		f.command(verb, "--plugin-dir", "plugins", "--pin", "").ends(2, "--pin", "is empty")
		f.command(verb, "--plugin-dir", "plugins", "--pin", "ab").ends(2, `--pin "ab"`, sum)
	}
	if got := ran(); got != "" {
		t.Errorf("ran %q", got)
	}
	f.command("blocks", "--plugin-dir", "plugins", "--pin", sum).ends(0)
	f.remoteNode("hub", anyPort, "--embed", "--plugin-dir", "plugins", "--pin", sum)
	if got := ran(); got != "good" {
		t.Errorf("ran %q", got)
	}
}
