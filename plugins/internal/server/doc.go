// Package server is the plugin's side of the protocol: it takes Go blocks
// through their lives as the host asks. It knows nothing of graphs or chunks.
package server
