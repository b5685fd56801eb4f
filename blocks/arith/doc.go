// Package arith holds the element-wise blocks: arithmetic, the parts of
// complex numbers, and conversion between item types. Each takes vectors
// element by element, and has Go code and a formula for devices. They keep no
// state, and know nothing of where they run.
//
// Integers count as the numbers that they hold, and results saturate. Only
// [Convert] reads them as fractions of full scale.
package arith
