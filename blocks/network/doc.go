// Package network has the blocks that carry streams over sockets: an rtl_tcp
// client, UDP, TCP, and ZeroMQ in GNU Radio's wire format. It leaves buffering
// and the account of losses to blocks/internal/live.
package network
