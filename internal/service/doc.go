// Package service runs the commands that set memory up or take it down, on a
// queue of the device's own, and waits for each. It must not know package dma,
// which imports it.
package service
