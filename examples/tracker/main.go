// Tracker shows a topology inside a Go program. It pushes in a carrier that
// jumps in frequency, as from a radio, and reads back the corrected stream and
// the measured offsets. Halfway it turns the volume down.
//
//	go run ./examples/tracker
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"math/cmplx"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/blocks/app"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
	"github.com/flowrun/flowrun/topologies"
)

//go:embed tracker.yaml
var topology []byte

const (
	rate  = 48_000
	dwell = rate / 2 // items at each frequency
)

var carriers = []float64{1200, -700, 3100, 450}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := track(ctx, os.Stdout)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func track(ctx context.Context, report io.Writer) error {
	g, err := topologies.Parse("tracker.yaml", topology, topologies.Options{
		Registry: blocks.Registry(), Vars: map[string]string{"rate": fmt.Sprint(rate)},
	})
	if err != nil {
		return err
	}
	in, out, offsets := app.NewSource[complex64](rate), app.NewSink[complex64](), app.NewMessageSink()
	g.Replace("in", in)
	g.Replace("out", out)
	g.Replace("offsets", offsets)

	running, err := scheduler.Start(ctx, g, scheduler.Options{Latency: 10 * time.Millisecond})
	if err != nil {
		return err
	}
	var tasks errgroup.Group
	tasks.Go(func() error {
		defer in.Close()
		if err := running.Set("volume", "value", flow.At{Index: 2 * dwell, Value: 0.5}); err != nil {
			return err
		}
		return transmit(ctx, in)
	})
	var measured []float64
	tasks.Go(func() error {
		for offset := range offsets.All(ctx) {
			measured = append(measured, offset.(float64))
		}
		return nil
	})
	var ends [][2]complex64 // the last two items at each frequency
	var previous complex64
	for chunk := range out.All(ctx) {
		for i, y := range chunk.Items {
			if (chunk.Index+uint64(i)+1)%dwell == 0 {
				ends = append(ends, [2]complex64{previous, y})
			}
			previous = y
		}
	}
	if err := errors.Join(running.Wait(), tasks.Wait()); err != nil {
		return err
	}

	for i, end := range ends {
		left := cmplx.Phase(complex128(end[1]/end[0])) / (2 * math.Pi) * rate
		fmt.Fprintf(report, "sent %5.0f Hz, measured %5.0f Hz, %.0f Hz left, amplitude %.1f\n",
			carriers[i], measured[(i+1)*len(measured)/len(ends)-1], math.Abs(left), cmplx.Abs(complex128(end[1])))
	}
	_, err = fmt.Fprintln(report, running.Stats().Blocks["out"].ItemsIn, "items")
	return err
}

// transmit pushes 10 ms of the carrier every 10 ms.
func transmit(ctx context.Context, in *app.Source[complex64]) error {
	items, phase, ticks := make([]complex64, rate/100), 0.0, time.Tick(10*time.Millisecond)
	for _, carrier := range carriers {
		for range dwell / len(items) {
			for i := range items {
				phase += 2 * math.Pi * carrier / rate
				items[i] = complex64(cmplx.Rect(1, phase))
			}
			if _, err := in.Push(ctx, items); err != nil {
				return err
			}
			<-ticks
		}
	}
	return nil
}
