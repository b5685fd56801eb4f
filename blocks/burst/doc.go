// Package burst finds short transmissions in IQ, such as those of 433 MHz
// sensors, reads their symbols and cuts them out. It knows no sensor's protocol.
package burst
