// Package shm owns memory that another process can map: segments, and the way
// that a block asks for its items to be in one. It knows nothing of chunks or
// of who maps them. A segment has no name in any file system, so it goes with
// the last process that holds it.
package shm
