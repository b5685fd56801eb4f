// Package window computes the tapers that spectra and filter designs use, with
// the values of scipy.signal.get_window. It must not know blocks or streams.
package window
