// Package plugins runs blocks in processes of their own. A plugin's main calls
// [Serve], and the program that runs the graph calls [Load]. The block is the
// same code that would run in-process; its items pass through shared memory.
//
// docs/writing-blocks.md is the guide, and docs/plugin-protocol.md has what a
// plugin in another language must do. Plugins need Linux.
package plugins
