// Package spectral has the blocks that cut a stream into frames and transform
// them: fft, window, spectrum, channelizer and select_channel. It must not know
// the scheduler.
//
// Each block that transforms states its work as one analysis, which the host
// and the device then run in their own ways.
package spectral
