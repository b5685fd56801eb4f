// Package fifo is a queue that stops allocating once it has reached its
// largest size. It does no locking.
package fifo
