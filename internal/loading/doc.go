// Package loading is what flowrun's own tools add to the loading of a topology,
// and users need not see. It must not know how one is read.
package loading
