// Package inspect is the side of an opencl.Kernel that flowrun's own tools see,
// and users need not. It must not know how a kernel is read or built.
package inspect
