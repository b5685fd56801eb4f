// Package message has the blocks that make, change and show messages, and that
// turn streams into packets and back. It knows nothing of the scheduler.
//
// A block that changes or shows messages takes any Go value. It sees numbers as
// float64, a complex number as a mapping with re and im, a [flow.Label] as one
// with index, key and value, and a [flow.Packet] as one with type, items,
// metadata and labels.
package message
