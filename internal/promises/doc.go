// Package promises holds the product to the records in api/. Its tests check
// the Go API, the block types, version-1 topologies, the direction of imports
// and the manual; those of the command check its flags and JSON. Only tests
// import it.
package promises
