// Package endpoint has the two blocks with which one topology serves files,
// radios, sockets and sound cards alike: source and sink. It owns the syntax of
// their paths, and leaves all reading and writing to the blocks that it picks.
package endpoint
