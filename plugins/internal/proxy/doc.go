// Package proxy is the host's side of the plugin protocol: blocks that stand in
// for a plugin's. It knows nothing of graphs, or of where plugins are found.
//
// Init and Setup are questions to one process for each file, which runs no
// block, so copies of a proxy hold nothing. Open starts a process for the block
// alone, and what has changed since is sent there before the next call.
package proxy
