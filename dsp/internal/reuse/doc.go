// Package reuse lends working memory, so that goroutines can share a filter or
// a transform. Unlike a sync.Pool it drops nothing, so a stream allocates only at first.
package reuse
