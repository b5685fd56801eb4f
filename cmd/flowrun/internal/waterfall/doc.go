// Package waterfall gathers any number of power spectra in bounded memory, and
// draws their mean and their course in time. It must not know blocks or files.
package waterfall
