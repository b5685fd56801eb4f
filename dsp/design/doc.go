// Package design works out the coefficients of filters, and measures their
// responses, in float64. Frequencies are in cycles an item, so half the rate
// is 0.5. It must not know streams, blocks or how a filter is run, and it
// trusts its arguments: the blocks check what users write.
package design
