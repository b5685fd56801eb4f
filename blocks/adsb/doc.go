// Package adsb has the host's part of a Mode S and ADS-B receiver: the parity
// check, and frames as text. It sees sliced frames and never samples; the
// kernels that find them are in topologies/adsb.
package adsb
