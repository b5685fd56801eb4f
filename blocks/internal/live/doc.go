// Package live keeps a radio or a socket drained whatever the graph does, and
// accounts for every item that is lost. It knows nothing of any device or
// protocol: those are behind [Device].
package live
