// Package livetest is test support for blocks that meet the outside world: a
// run that can be watched and held up while it goes.
package livetest
