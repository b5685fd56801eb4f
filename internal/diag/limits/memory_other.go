//go:build !linux

package limits

// Memory returns the bytes that a run's buffers may take on the host.
func Memory() int64 { return bufferBytes }
