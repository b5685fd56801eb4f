// Package signal makes tones and noise. Each element is a function of its index
// in the stream, so it is the same however the stream is cut, and within
// rounding on the host and on every device.
package signal
