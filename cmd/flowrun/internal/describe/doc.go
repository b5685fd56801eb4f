// Package describe lays out plans, block types and devices as text for
// people. It decides nothing and opens nothing.
package describe
