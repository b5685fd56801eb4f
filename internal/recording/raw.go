package recording

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/flowrun/flowrun/flow"
)

const formatHint = "state the source's format: cu8 from rtl_sdr, ci8 from hackrf_transfer, ci16 from most other radios, cf32 from GNU Radio"

var (
	// GNU Radio's and Universal Radio Hacker's extensions; the others are type names.
	rawExtensions = map[string]flow.Type{
		".cfile": flow.CF32, ".complex": flow.CF32, ".complex16u": flow.CU8, ".complex16s": flow.CI8, ".complex32s": flow.CI16,
	}
	// gqrx_DATE_TIME_FREQUENCY_RATE_fc.raw, in UTC.
	gqrxName = regexp.MustCompile(`gqrx_(\d{8}_\d{6})_(\d{1,13})_(\d{1,13})_fc\b`)
	// In rtl_433's names a bare M marks a frequency and a bare k a rate.
	nameWord     = regexp.MustCompile(`[a-z0-9.]+`)
	nameQuantity = regexp.MustCompile(`^(\d{1,13}(?:\.\d+)?)([kmg]?)(hz|sps|)$`)
	exponents    = map[string]string{"k": "e3", "m": "e6", "g": "e9"}
)

// namedType returns the item type that a raw file's name tells, or 0.
func namedType(path string) flow.Type {
	ext := extension(path)
	t := rawExtensions[ext]
	if t == 0 && t.UnmarshalText([]byte(strings.TrimPrefix(ext, "."))) != nil && gqrxName.MatchString(stem(path)) {
		return flow.CF32
	}
	return t
}

func stem(path string) string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}

func describeRaw(path string, format flow.Type, offset, size int64) (*Layout, error) {
	l := &Layout{Container: "raw", Data: path, Encoding: Encoding{Type: format}}
	switch named := namedType(path); {
	case format == 0 && named == 0:
		return nil, fault("format", formatHint, "the name %s does not tell its item type", path)
	case format == 0:
		l.Encoding.Type = named
	case named != 0 && named.Part() != format.Part():
		l.warn("read as %s, as format says, although its name says %s", format, named)
	}
	l.addSpan(offset, size)
	l.readName(stem(path))
	return l, nil
}

// NamedRate returns the rate that a file's name tells, or 0. It opens nothing.
func NamedRate(path string) float64 {
	var l Layout
	l.readName(stem(path))
	return l.Rate
}

// readName takes rate, frequency and time from a name of gqrx's or rtl_433's kind.
func (l *Layout) readName(name string) {
	if m := gqrxName.FindStringSubmatch(name); m != nil {
		l.Frequency, l.Rate = scaled(m[2], ""), scaled(m[3], "")
		if start, err := time.Parse("20060102_150405", m[1]); err == nil {
			l.label(0, flow.LabelTime, start)
		}
		return
	}
	var rates, frequencies []float64
	for _, word := range nameWord.FindAllString(name, -1) {
		switch m := nameQuantity.FindStringSubmatch(word); {
		case m == nil:
		case m[3] == "sps" || m[2]+m[3] == "k":
			rates = append(rates, scaled(m[1], m[2]))
		case m[3] == "hz" || m[2] == "m":
			frequencies = append(frequencies, scaled(m[1], m[2]))
		}
	}
	l.Rate, l.Frequency = l.only("rate", rates), l.only("frequency", frequencies)
}

func (l *Layout) only(what string, values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	for _, v := range values {
		if v != values[0] {
			l.warn("its name gives more than one %s, so none is taken from it", what)
			return 0
		}
	}
	return values[0]
}

// scaled rounds once, so that 433.92M is exactly 433,920,000. The patterns
// above let through only digits that parse.
func scaled(digits, prefix string) float64 {
	f, _ := strconv.ParseFloat(digits+exponents[strings.ToLower(prefix)], 64)
	return f
}
