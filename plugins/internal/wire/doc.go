// Package wire is what both ends of the plugin protocol agree on: the
// handshake, the call area in shared memory, and the protobuf form of a block's
// description. It knows nothing of processes or of what a call does.
package wire
