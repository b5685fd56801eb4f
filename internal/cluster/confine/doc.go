// Package confine keeps the files of a graph under one folder. It checks names
// before they are opened, so it stops a topology and not a kernel or plugin,
// which is native code. It knows nothing of where the graph came from.
package confine
