package clc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/internal/diag/limits"
)

func describe(p *Program) string {
	var kernels []string
	for _, k := range p.Kernels {
		var params []string
		for _, param := range k.Params {
			params = append(params, fmt.Sprint(param, " ", param.Name))
		}
		kernels = append(kernels, k.Name+"("+strings.Join(params, ", ")+")")
	}
	return strings.Join(kernels, " ")
}

var signatures = map[string]string{
	"__kernel void k(__global float2 const * __restrict__ a, const global volatile uchar *const restrict b) {}":    "k(global const float2* a, global const uchar* b)",
	"kernel void k(unsigned a, unsigned short int b, signed char c, long unsigned d, const float e) {}":            "k(uint a, ushort b, char c, ulong d, float e)",
	"kernel void k(constant float t[4], local int *l, global float **p, read_only image2d_t i) {}":                 "k(constant float* t, local int* l, global pointer* p, image2d_t i)",
	"// kernel void no() {} \\\n kernel void no() {}\n/* kernel */ constant char s[] = \"}{\"; kernel void k(){}":  "k()",
	"\ufeff#define T \\\r\n float\r\nkernel\rvoid k(global T *a) {}":                                               "k(global float* a)",
	"typedef float2 c, *p; typedef global const c *in; kernel void k(const in a, global p b, global c *d) {}":      "k(global const float2* a, global float2* b, global float2* d)",
	"typedef struct { int a; } s; typedef float v[2]; kernel void k(global s *a, global v *b, struct t c) {}":      "k(global s* a, global v* b, struct t c)",
	"void __attribute__((a(1, 2))) kernel k(global int *a __attribute__((b)), int b) __attribute__((c)) {}":        "k(global int* a, int b)",
	"kernel void a(void); int f(void) { return 1; } kernel void b(void) {} kernel void a(void) {}":                 "b() a()",
	"#define J(a, b) a##b\n#define V(t, n) J(t, n)\n#define N 4\nkernel void J(k, N)(V(float, N) a, J(, int) b){}": "kN(float4 a, int b)",
	"#define K(n, ...) kernel void n(int z, ##__VA_ARGS__)\n#define L K\nL(a, int b, int c) {} K(d) {}":            "a(int z, int b, int c) d(int z)",
	"#define a a\n#define F(x) x\nkernel void k(F(F(int)) a, int F) {}":                                            "k(int a, int F)",
	"#define A 2\n#if A * 2 == 5 || defined B\n#define T char\n#elif !defined(B) && (1 << A > 3u ? 'a' : 1 / 0)\n" +
		"#if 0\n#else\n#define T int\n#endif\n#else\n#define T long\n#endif\n#undef A\n#ifndef A\nkernel void k(T a) {}\n#endif": "k(int a)",
	"kernel void k(int a\n#ifdef B\n, int b\n#endif\n) { f(; }": "k(int a)",
}

func TestSignatures(t *testing.T) {
	for code, want := range signatures {
		if p, err := Read(Input{Code: code}); err != nil {
			t.Errorf("%q: %v", code, err)
		} else if got := describe(p); got != want {
			t.Errorf("%q:\ngot  %s\nwant %s", code, got, want)
		}
	}
}

func TestLimitsAndFaults(t *testing.T) {
	bomb := "#define A0 x x\n"
	for i := range 60 {
		bomb += fmt.Sprintf("#define A%d A%d A%[2]d\n", i+1, i)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "self.h"), []byte(`#include "self.h"`), 0o600); err != nil {
		t.Fatal(err)
	}
	for code, want := range map[string]string{
		bomb + "A60":                          "code:62:1: macros expand",
		`#include "self.h"`:                   "nested more than 32",
		"\n#if 1":                             "code:2:1: this #if has no #endif",
		"#else":                               "has no #if",
		"#if " + strings.Repeat("(", 100_000): "not an integer expression",
		"k\x00e\x00":                          "UTF-8",
		strings.Repeat(" ", limits.KernelBytes+1): "limit of 4194304 bytes",
	} {
		if _, err := Read(Input{Code: code, Folders: []string{dir}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLogsOfEachDriver(t *testing.T) {
	p, err := Read(Input{Code: "kernel void k(global int *a) {\n\n  bad;\n}", Defines: map[string]string{"A": "1"}})
	if err != nil {
		t.Fatal(err)
	}
	text := p.Rewrite("// a preamble\n")
	before, _, _ := strings.Cut(text.Source, "bad")
	for _, log := range []string{
		"error: <code>:3:3: no\nwarning: <code>:1:1: mind\n",
		"error: <code>:3:3 <Spelling=<defines>:1:11>: no",
		"<code>:3:3: error: no\r\n  bad;\n  ^\n<code>:1:1: note: here",
		fmt.Sprintf("<kernel>:%d:3: error: no", strings.Count(before, "\n")+1),
	} {
		if got := fmt.Sprint(text.Faults(log)); got != "code:3:3: no\n    bad;\n    ^" {
			t.Errorf("%q gives %q", log, got)
		}
	}
}

// FuzzRead holds that nothing panics, and that a rewritten program still has
// the same kernels.
func FuzzRead(f *testing.F) {
	for code := range signatures {
		f.Add(code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		if strings.Contains(code, "include") {
			return // it would read this machine's files
		}
		p, err := Read(Input{Code: code})
		if err != nil {
			return
		}
		source := p.Rewrite("").Source
		again, err := Read(Input{Code: source})
		if plain := !strings.ContainsAny(code, "#\\\"'"); plain && err == nil && len(again.Kernels) != len(p.Kernels) {
			t.Errorf("%s became %s in\n%s", describe(p), describe(again), source)
		}
	})
}
