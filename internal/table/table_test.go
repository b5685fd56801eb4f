package table

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/limits"
	"github.com/flowrun/flowrun/internal/sampleio/npy"
)

// read returns a file's list as text, or its fault.
func read(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return listOf(File{Path: path})
}

func listOf(f form) string {
	table, err := f.Make()
	var list any
	if err == nil {
		list, err = table.List()
	}
	if err != nil {
		return "fault: " + err.Error()
	}
	return fmt.Sprint(list)
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	for want, texts := range map[string][]string{
		"[0.5 -1 0.025]": {
			"0.5\n-1\n0.025", "0.5 -1 2.5e-2\n", "0.5,-1,.025,\r\n", "\ufefftap\r\n0.5\r\n\r\n-1\r\n0.025\r\n", "0,5;-1;0,025\n",
			"# made by savetxt\n5.0E-01\n−1\n+0.025 # last\n", "0,5\t-1\t0,025", `"0,5","-1","0,025"`, "0.5, -1,\n0.025\n",
			",0\n0,0.5\n1,-1\n2,0.025\n", "Low pass, 3 taps\n\nn;h\n1;0,5\n2;-1\n3;0,025\n;\n", "[0.5, -1, 0.025]", "[ 0.5  -1.\n 0.025]",
			"h = np.array([0.5, -1,\n 0.025], dtype=np.float32)", "float h[3] = {\n0.5f, -1.0f,\n0.025f};", "h = [0.5; -1; 0.025];",
			"Wert\r\n0,5\r\n-1\r\n0,025\r\n", "(0.5, -1.0,\n 0.025)\n", "[np.float64(0.5), np.float64(-1.0), np.float64(0.025)]", "5.0D-01 -1.0D+00 2.5D-02",
			"restype,fir\r\nfs,32000.0\r\nntaps,3\r\ntaps,0.5,-1.0,0.025\r\n", "\xff\xfe.\x005\x00 \x00-\x001\x00 \x00.\x000\x002\x005\x00",
		},
		"[(1+2i) (0-0.5i) (3+0i)]": {
			"1+2j\n-0.5j\n3\n", " (1.0e+00+2.0e+00j)\n (0+-5e-01j)\n (3+0j)\n", "1 + 2i, 0 - 0.5i, 3 + 0i", "(1,2) (0,-0.5) (3,0)",
			"re,im\n1,2\n0,-0.5\n3,0\n", "Q;I\n2;1\n-0,5;0\n0;3\n", "[1.+2.j  0.-0.5j 3.+0.j ]", "restype,fir\ntaps,(1+2j),-0.5j,(3+0j)\n",
			",0\n0,(1+2j)\n1,-0.5j\n2,(3+0j)\n", "(1, 2)\n(0, -0.5)\n(3, 0)\n",
		},
		"[[1 2 3] [4 5 6]]":           {"1 2 3\n4 5 6\n", "a,b,c\n1,2,3\n4,5,6", "[[1, 2, 3],\n [4, 5, 6]]", "[1 2 3; 4 5 6]", ",0,1,2\n0,1,2,3\n1,4,5,6\n"},
		"[(1.5-0.25i) (1+1i) (0-1i)]": {"1,5-0,25i;1+i;-i"},
		"[[0 5 6] [1 7 8] [2 9 1]]":   {"a,b,c\n0,5,6\n1,7,8\n2,9,1\n", "n,a,b,c\n0,0,5,6\n1,1,7,8\n2,2,9,1\n"},
		"[31 18446744073709551615]":   {"0x1F\n18446744073709551615\n"},
	} {
		for _, text := range texts {
			if got := read(t, "t.csv", text); got != want {
				t.Errorf("%q gives %s, want %s", text, got, want)
			}
		}
	}
}

func TestColumnNumbersOfPandas(t *testing.T) {
	for want, texts := range map[string][]string{
		"[[0.5 -1 2e-05] [4 5 6]]": {
			"# gains\n\t0\t1\t2\n0\t0.5\t-1\t2e-05\n1\t4\t5\t6\n",
			",0,1,2\n7,0.5,-1,2e-05\n3,4,5,6\n", "\t0\t1\t2\n0\t0.5\t-1\t2e-05\n1\t4\t5\t6\n", " 0 1 2\n0 0.5 -1 2e-05\n1 4 5 6\n",
			"index,0,1,2\n0,0.5,-1,2e-05\n1,4,5,6\n", "Unnamed: 0,0,1,2\n0,0.5,-1,2e-05\n1,4,5,6\n", ",a,b,c\n7,0.5,-1,2e-05\n3,4,5,6\n",
			"\ta\tb\tc\n7\t0.5\t-1\t2e-05\n3\t4\t5\t6\n",
			// These have no index.
			"\t# my\tgains\n0.5\t-1\t2e-05\n4\t5\t6\n", "\t[[0.5,-1,2e-05],\n [4,\t5,6]]\n", ",,gain\n0.5,-1,2e-05\n4,5,6\n",
		},
		"[(1+2i) (0+1i) (0+0i)]":   {",0\n4,(1+2j)\n6,1j\n8,0j\n", ",re,im\n4,1,2\n6,0,1\n8,0,0\n"},
		"[0.5 -1]":                 {",0\n10,0.5\n11,-1.0\n", "\t0\n0\t0.5\n1\t-1.0\n"},
		"[7 18446744073709551615]": {",0\n0,7\n1,18446744073709551615\n"},
		// These only begin as a heading does.
		"[0 1 2]":                 {"0,1,2\n", "0\n1\n2\n", "0\n0x1\n0x2\n"},
		"[0 1 1 0]":               {"0\n1\n1\n0\n"},
		"[0 0.5 1]":               {"0\n0.5\n1\n", "0.0\n0.5\n1.0\n", "tap\n0\n0.5\n1.0\n", "#0\n0.0\n0.5\n1.0\n"},
		"[0 1 2 4 3 6 5]":         {"0,1,2,\n4,3,6,5\n", "0, 1, 2,\n4, 3,\n6, 5\n"},
		"[[0 1 2] [2 0 1]]":       {"0,1,2\n2,0,1\n", "\t0\t1\t2\n\t2\t0\t1\n", " 0 1 2\n2 0 1\n"},
		"[[0 1] [1 0] [0 -1]]":    {"0,1\n1,0\n0,-1\n"},
		"[[0 1] [0.7 0.7] [1 0]]": {"0 1\n0.7 0.7\n1 0\n"},
	} {
		for _, text := range texts {
			if got := read(t, "t.csv", text); got != want {
				t.Errorf("%q gives %s, want %s", text, got, want)
			}
		}
	}
	for _, text := range []string{
		"0\n0.5\n1.0\n", "0\n(1+2j)\n1j\n", "0\n1e-05\n", "0\n1\n-1\n-1\n",
		"0,1,2\n0.5,-1.0,2e-05\n", "\ufeff0;1;2\r\n0,5;-1,0;2e-05\r\n", "0,1,2\n(1+2j),1j,0j\n", "0,1,2\n1E-05,2E-05,3E-05\n",
		"0,1\n0.7,0.7\n", "0,1,2\n3,0.5,1.0\n4,0.25,2.0\n", "0,1,2,3\n1,-1,-1,1\n0,1,1,0\n",
	} {
		if got := read(t, "t.csv", text); !strings.Contains(got, "pandas") {
			t.Errorf("%q gives %s, want a fault that names pandas", text, got)
		}
	}
}

func TestDoubtfulTextIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "no numbers",
		"1\n2x\n3\n":                   `line 2: "2x"`,
		"nan\n1\n":                     `line 1: "nan"`,
		"1\n#N/A\n3\n":                 "line 2",
		"1 2 3\n4 5\n":                 "line 2 has 2 numbers",
		"1,,3\n":                       "no number in column 2",
		"0,5\n0,25\n":                  "begin decimals",
		"0,5\n1\n0,25\n":               "begin decimals",
		"time,gain\n0.1,2\n0.2,3\n":    `"time" and "gain"`,
		"[1 2 ... 9]":                  `"..."`,
		"[1, 2":                        "never closed",
		"[1, 2]\n[3, 4]\n":             "line 2 follows",
		"b,1,2,1\n1,2,3,4\n":           `begins with "b"`,
		"tap\nabout 0.5\n1\n":          "line 2",
		"tap\nn/a\n1\n":                "line 2",
		"a,b,c\n,2,3\n4,5,6\n":         "line 2",
		"0,1,2\n1.0,0.5,-2.0\n":        "pandas",
		",0\n0,0.5\n1,\n2,0.25\n":      "line 3",
		"1;1,234,567\n":                "line 1",
		"1\n(2)\n":                     "line 2",
		"restype,iir\nb,1,2\na,1,.5\n": "tf2sos",
		"\x00\x00\x80\x3f":             "format: f32",
	} {
		if got := read(t, "t.txt", text); !strings.HasPrefix(got, "fault") || !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want a fault with %s", text, got, want)
		}
	}
}

func TestBinaryFiles(t *testing.T) {
	floats := string(flow.Cast[byte]([]float32{1, 2, 3, 4, 5, 6}))
	header := func(element string, shape ...int64) string { return string(npy.Append(nil, element, shape...)) }
	for _, c := range [][3]string{
		{"t.f32", floats, "[1 2 3 4 5 6]"},
		{"t.CFILE", floats, "[(1+2i) (3+4i) (5+6i)]"},
		{"t.cs16", "\x00\x40\x00\x80", "[(0.5-1i)]"},
		{"t.i8", "\x01\xff", "[1 -1]"},
		{"t.npy", header("f32", 2, 3) + floats, "[[1 2 3] [4 5 6]]"},
		{"t.npy", header("f32", 6, 1) + floats, "[1 2 3 4 5 6]"},
		{"t.npy", strings.Replace(header("f32", 2, 3), "False", "True ", 1) + floats, "[[1 3 5] [2 4 6]]"},
		{"t.npy", strings.Replace(header("i16", 2), "<", ">", 1) + "\x01\x00\xff\xfe", "[256 -2]"},
		{"t.npy", header("f32", 7) + floats, "cut short"},
		{"t.npy", "1 2 3", "cut short"},
		{"t.cf64", floats, "no whole number"},
		{"t.f32", string(flow.Cast[byte]([]float32{1, float32(math.NaN())})), "value 2 is not a finite"},
	} {
		if got := read(t, c[0], c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("%s gives %s, want %s", c[0], got, c[2])
		}
	}
}

func TestSizeIsLimited(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.txt")
	if err := os.WriteFile(path, nil, 0o600); err != nil || os.Truncate(path, limits.TableBytes+1) != nil {
		t.Fatal("cannot make the file")
	}
	for _, f := range []form{
		File{Path: path}, Formula{Formula: "n", Length: 1 << 20, Rows: 17},
		Gold{Registers: [2][]int{{5, 2}, {5, 4, 3, 2}}, Delays: []int{0, 1}, Length: limits.TableNumbers},
	} {
		if got := listOf(f); !strings.Contains(got, "limit") {
			t.Errorf("%T gives %.100s", f, got)
		}
	}
}

func TestFormulas(t *testing.T) {
	for want, f := range map[string]Formula{
		"[[0 1 4] [10 11 14]]": {Formula: "n**2 + 10*m", Length: 3, Rows: 2},
		"[(2+0i) (-2+2.44":     {Formula: "2", Phasor: "pi*n", Length: 2},
		"where n is 0":         {Formula: "1/n", Length: 2},
		`unknown name "k"`:     {Phasor: "k", Length: 2},
	} {
		if got := listOf(f); !strings.Contains(got, want) {
			t.Errorf("%v gives %s, want %s", f, got, want)
		}
	}
}

// IS-GPS-200 gives each code's first ten chips in octal.
func TestGoldCodesOfGPS(t *testing.T) {
	table, err := Gold{Registers: [2][]int{{10, 3}, {10, 9, 8, 6, 3, 2}}, Delays: []int{5, 6, 252, 862}, Length: 2046}.Make()
	if err != nil {
		t.Fatal(err)
	}
	var got []int
	for _, row := range table.Rows().([][]float64) {
		chips := 0
		for i := range 10 {
			chips = chips<<1 | int(1-row[2*i+1])/2
		}
		got = append(got, chips)
	}
	if want := []int{0o1440, 0o1620, 0o1642, 0o1712}; !slices.Equal(got, want) {
		t.Errorf("got %o, want %o", got, want)
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"1,2\n3,4", "a = [[1 + 2i; 3]]", ",0\n0,\"1,5\"", "restype,fir\ntaps,1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if table, err := parseText(data); err == nil && (table.Len() == 0 || table.Len()%max(1, table.Columns) != 0) {
			t.Errorf("%d numbers in %d columns", table.Len(), table.Columns)
		}
	})
}
