//go:build !linux

package dma

import "time"

func nap(d time.Duration) { time.Sleep(d) }
