// Package scope turns a running graph's outputs into frames for plots. It
// takes each view once however many watch it, and drops the frames that a
// watcher is too slow for. It knows nothing of HTTP.
package scope
