// Package soapy has the blocks that receive and transmit through SoapySDR 0.8,
// whose C library it loads at run time. It knows no particular radio, and
// leaves buffering and the account of losses to blocks/internal/live.
package soapy
