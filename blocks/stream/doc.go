// Package stream holds the blocks that make, limit, pace and regroup streams
// of any item type. Apart from [SignalSource], they move items without looking
// into them, and know nothing of what the items mean.
package stream
