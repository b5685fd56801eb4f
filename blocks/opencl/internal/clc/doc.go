// Package clc reads OpenCL C without a compiler: it preprocesses a source,
// finds its kernels' signatures, and writes it out again as one text whose
// kernels take pointer offsets. It must not know devices or blocks.
//
// The compiler is given the user's own text with small edits, not the
// preprocessed tokens, so its own macros and its messages stay right. What is
// wrong outside a kernel's signature is left for the compiler to report.
package clc
