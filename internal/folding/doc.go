// Package folding is how a built-in block and the runtime agree that the
// block's kernel does the work of its element-wise neighbours, in its own loads
// and stores. It writes no kernel: package fuse does.
package folding
