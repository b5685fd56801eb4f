package cl_test

import "strings"

// quirk is a way in which a driver departs from the specification. A test leaves
// out only that check, and only on that driver. docs/opencl-api.md lists them.
type quirk []string // parts of the platform's version

var (
	timesBeforeTheEnd    = quirk{"CUDA"}
	failureOnlyInStatus  = quirk{"CUDA"}
	anySubBufferOffset   = quirk{"CUDA"}
	onlyFirstOf1DArray   = quirk{"CUDA"}
	noCallbackOnFailure  = quirk{"PoCL 3.", "PoCL 5."}
	localArgumentsUnseen = quirk{"PoCL 5."}
)

func (r *rig) has(q quirk) bool {
	version := must(r.info.Platform.Info()).Version
	for _, part := range q {
		if strings.Contains(version, part) {
			return true
		}
	}
	return false
}
