// Package instance drives one block through its life: it finds its ports and
// methods, checks what it declares, and turns its panics into errors that name
// it. It knows nothing of other blocks, chunks or threads.
package instance
