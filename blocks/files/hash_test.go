package files_test

import (
	"bytes"
	"crypto/sha512"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks/files"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

// hashed saves a SigMF pair that holds data, and states the sum of summed.
func hashed(t testing.TB, data, summed []byte) flow.Path {
	meta := save(t, "a.sigmf-meta", fmt.Appendf(nil,
		`{"global": {"core:datatype": "ri16_be", "core:trailing_bytes": 2, "core:sha512": "%X"}}`, sha512.Sum512(summed)))
	must(t, os.WriteFile(strings.TrimSuffix(string(meta), "meta")+"data", data, 0o666))
	return meta
}

func TestSHA512(t *testing.T) {
	data := flowtest.Noise[byte](1_000_002, 1)
	log, err := run(t, 0, &files.Source{Path: hashed(t, data, data)}, &everything{})
	if err != nil || log != "" {
		t.Errorf("sound data gives %v %s", err, log)
	}

	damaged := bytes.Clone(data)
	damaged[500_000] ^= 1
	for _, stored := range [][]byte{damaged, data[:1000]} {
		got := &everything{}
		_, err = run(t, 0, &files.Source{Path: hashed(t, stored, data)}, got)
		wantError(t, err, "a.sigmf-data", "core:sha512")
		if len(got.bytes) != len(stored)-2 {
			t.Errorf("%d bytes of %d were delivered", len(got.bytes), len(stored)-2)
		}
	}
	_, err = run(t, 0, &files.Source{Path: hashed(t, damaged, data), Repeat: true}, &hook{call: func([]byte) error { return nil }})
	wantError(t, err, "core:sha512")
}
