// Package address tells the address of a radio, a socket or a sound card from
// the path of a file. It knows nothing of what an address leads to.
package address
