// Package stdio reads and writes pipes, FIFOs and the standard streams without
// hanging a run: a read gives up at a timeout, and a closed pipe is an error
// and not a signal. It changes no flag of a descriptor that another process
// shares, and knows nothing of items. A file has one writer at a time, and keeps
// what it held until that writes.
package stdio
