// Package iir runs recursive filters on the host. Package design makes their sections.
package iir
