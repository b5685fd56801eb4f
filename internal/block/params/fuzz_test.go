package params_test

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
)

// FuzzNumber holds a plain number to strconv's reading, and the kinds of value to one another's.
func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"2.4 MHz", "2_400_000", "-1e-3", "64Ki", "0xff", "1m30s", "9e9", "–5", "1e999", "cf32[4]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var item, again flow.Type
		if params.Decode(&item, text) == nil && item != 0 && (params.Decode(&again, item.String()) != nil || again != item) {
			t.Errorf("%q is %s, which reads as %s", text, item, again)
		}
		var d time.Duration
		isDuration := params.Decode(&d, text) == nil
		x, err := params.Float(text)
		if err != nil {
			return
		}
		if want, err := strconv.ParseFloat(text, 64); err == nil && x != want || math.IsInf(x, 0) || math.IsNaN(x) {
			t.Errorf("%q is %g, and to strconv %g", text, x, want)
		}
		if n := int64(0); params.Decode(&n, text) == nil && float64(n) != x {
			t.Errorf("%q is %g, and as an integer %d", text, x, n)
		}
		if isDuration && math.Abs(d.Seconds()-x) > 1e-9+1e-12*math.Abs(x) {
			t.Errorf("%q is %g, and as a duration %v", text, x, d)
		}
		if back, err := params.Float(params.Format(x)); math.Abs(x) < 1e300 && (err != nil || math.Abs(back-x) > 1e-8*math.Abs(x)) || strings.Contains(text, ",") {
			t.Errorf("%q is %g, which is written %s: %v", text, x, params.Format(x), err)
		}
	})
}
