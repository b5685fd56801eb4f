// Package adsb has the host's part of a Mode S and ADS-B receiver: the parity
// check, error correction, and frames as text. It never sees samples; the
// kernels that slice frames are in topologies/adsb.
package adsb
