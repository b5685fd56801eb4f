// Package delays is test support: it holds a device's commands back, as a GPU
// may, so that a missing dependency gives wrong items on a CPU too.
package delays
