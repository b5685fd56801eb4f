// Package expr turns an expression over a stream's element into a
// [flow.Formula]. It parses and types the text and writes OpenCL C from the
// tree, so none of the user's text reaches the compiler, and complex values
// never fall to OpenCL's lane-by-lane operators. It must not know devices.
package expr
