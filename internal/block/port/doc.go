// Package port is the runtime's side of a block's ports. flow's port types
// hide a State, so that whatever drives a block can lend it items without
// that being part of the public API. L is the label type, which flow owns.
package port
