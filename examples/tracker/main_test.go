package main

import (
	"context"
	"log"
	"os"
)

func Example() {
	if err := track(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// sent  1200 Hz, measured  1200 Hz, 0 Hz left, amplitude 1.0
	// sent  -700 Hz, measured  -700 Hz, 0 Hz left, amplitude 1.0
	// sent  3100 Hz, measured  3100 Hz, 0 Hz left, amplitude 0.5
	// sent   450 Hz, measured   450 Hz, 0 Hz left, amplitude 0.5
	// 96000 items
}
