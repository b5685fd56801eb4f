package opencl_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/faults"
)

// FuzzSignature holds that any source gives a block with ports, or faults that a user could mend.
func FuzzSignature(f *testing.F) {
	f.Add("kernel void k(global const float2 *in, global uchar3 *out, float a, ulong first_item) {}", "1")
	f.Add("typedef struct { int x[2]; half y; } __attribute__((packed)) S;\nkernel void k(global const S *in, write_only image2d_t out, constant short *a) {}", "2")
	f.Add("#define T(n) int##n\n__attribute__((reqd_work_group_size(2,1,1))) kernel void k(global T(4) *out, sampler_t a) {}", "linear")
	f.Fuzz(func(t *testing.T, code, value string) {
		if strings.Contains(code, "include") {
			return // it would read this machine's files
		}
		for _, a := range []any{value, []any{value, value}, map[string]any{"local": value}} {
			k := opencl.Kernel{Code: code, Args: args{"a": a}}
			err := k.Init()
			if err == nil && len(k.In)+len(k.Out) == 0 {
				t.Error("neither a port nor a fault")
			}
			for _, e := range faults.Split(err) {
				if _, ok := errors.AsType[*flow.Error](e); !ok {
					t.Errorf("not a *flow.Error: %v", e)
				}
			}
		}
	})
}
