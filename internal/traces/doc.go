// Package traces probes an output and reduces its items to the values that a
// plot draws. Items on a device are reduced there, by kernels, and only those
// values leave it. It knows nothing of axes, JSON or HTTP.
package traces
