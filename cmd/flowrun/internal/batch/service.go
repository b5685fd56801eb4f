package batch

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/flowrun/flowrun/internal/cluster"
)

// Serve is the [cluster.Service] that takes jobs from the work queue.
func Serve(ctx context.Context, node *cluster.Node) error {
	s := &service{Node: node, local: &Local{Registry: node.Registry, root: &node.Root, Warn: func(text string) { node.Logger.Info(text) }}}
	var slots sync.WaitGroup
	for range DefaultJobs() {
		slots.Go(func() { s.serve(ctx) })
	}
	slots.Wait()
	return s.local.Close()
}

type service struct {
	*cluster.Node
	local *Local
}

// serve takes one job at a time, and outlasts a server that is away.
func (s *service) serve(ctx context.Context) {
	for ctx.Err() == nil {
		if m, err := s.next(ctx); err == nil {
			s.take(ctx, m)
		} else if !errors.Is(err, nats.ErrTimeout) {
			pause(ctx, beat)
		}
	}
}

// next waits a while for a job in the root's queue.
func (s *service) next(ctx context.Context) (jetstream.Msg, error) {
	path, err := s.local.path(keyFile)
	if err != nil {
		return nil, err
	}
	key := readKey(path)
	if key == "" {
		return nil, os.ErrNotExist
	}
	ctx, cancel := context.WithTimeout(ctx, silence/2)
	defer cancel()
	consumer, err := s.Bus.JetStream.Consumer(ctx, streamName, key)
	if err != nil {
		stream, err := declare(ctx, s.Bus)
		if err != nil {
			return nil, err
		}
		consumer, err = stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: key, FilterSubject: jobSubject + key + ".*", AckWait: silence, MaxAckPending: -1, InactiveThreshold: time.Hour,
		})
		if err != nil {
			return nil, err
		}
	}
	return consumer.Next(jetstream.FetchContext(ctx))
}

// take does a job. An acknowledgement that is lost costs only a delivery,
// since the batch says which attempt counts.
func (s *service) take(ctx context.Context, m jetstream.Msg) {
	var j Job
	if json.Unmarshal(m.Data(), &j) != nil {
		_ = m.Term()
		return
	}
	r := report{Result: Result{Attempt: rand.Text(), Node: s.Name}, State: running}
	if stage, err := s.local.path(j.stages()[0]); err != nil || !isFolder(stage) {
		r.State = declined
	}
	switch ok, err := s.tell(m, r); {
	case errors.Is(err, nats.ErrNoResponders): // the batch is over; if not, it offers the job again
		_ = m.Ack()
	case !ok:
		_ = m.NakWithDelay(beat)
	case s.work(ctx, m, &j, r):
		_ = m.Ack()
	default:
		s.discard(&j, r.Attempt)
		if ctx.Err() != nil { // the node is stopping: spare the job the wait
			_ = m.Nak()
		}
	}
}

// work runs the job for as long as it is wanted, and reports whether the batch
// took the result.
func (s *service) work(ctx context.Context, m jetstream.Msg, j *Job, r report) bool {
	run, abandon := context.WithCancel(ctx)
	var attempt sync.WaitGroup
	defer attempt.Wait()
	defer abandon()
	done := make(chan report, 1)
	name := r.Attempt
	attempt.Go(func() {
		result, err := s.local.attempt(run, j, name)
		last := report{Result: result, State: finished}
		if last.Node = s.Name; err != nil {
			text := err.Error()
			last.Error = text[:min(len(text), mostText)]
		}
		done <- last
	})
	for heard, ticks := time.Now(), time.Tick(beat); ; {
		select {
		case <-ctx.Done():
		case r = <-done:
		case <-ticks:
		}
		if ctx.Err() != nil {
			return false
		}
		_ = m.InProgress()
		switch ok, err := s.tell(m, r); {
		case err != nil && time.Since(heard) < silence:
		case !ok || r.State == finished:
			return ok
		default:
			heard = time.Now()
		}
	}
}

// tell reports to the batch, and returns whether it wants this attempt.
func (s *service) tell(m jetstream.Msg, r report) (bool, error) {
	text, err := json.Marshal(r)
	if err != nil {
		return false, err
	}
	answer, err := s.Bus.Request(reportSubject+strings.TrimPrefix(m.Subject(), jobSubject), text, silence/2)
	return err == nil && string(answer.Data) == wanted, err
}

// discard removes an attempt's files. What it cannot, the batch does.
func (s *service) discard(j *Job, attempt string) {
	folders, _ := s.local.folders(j, attempt)
	for _, folder := range folders {
		_ = os.RemoveAll(folder)
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
