// Package flowtest runs any block through the real runtime, over random chunk
// sizes and on each kind of device, and compares it with a reference.
package flowtest
