// Package timeline writes spans of time in Chrome's trace format, which
// Perfetto opens. It keeps none of them in memory, and knows nothing of graphs.
package timeline
