//go:build !linux

package dma

import "time"

func sleep(d time.Duration) { time.Sleep(d) }
