// Package cfar finds the cells of a map of powers that stand out from their
// neighbours, at a constant false-alarm rate, by cell averaging.
//
// A cell's training cells are a rectangle around it, less the guard rectangle. The
// cell is a detection if it exceeds their sum times a factor. That factor follows
// from how many of them the map has, so the rate also holds at its edges.
// No sum is found by subtraction, so a strong target spoils nothing beyond its reach.
// Powers are not negative, so a cell under the threshold of some of its training cells needs no sum of its own.
package cfar
