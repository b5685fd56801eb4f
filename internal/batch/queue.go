package batch

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/flowrun/flowrun/internal/cluster/bus"
)

// A job is one message in a work queue, on a subject of its own. The node that
// takes it reports to the batch on a subject with the same last word. The
// names carry the protocol's version, so that another version's nodes keep out.
const (
	streamName    = "FLOWRUN_BATCH_V1"
	jobSubject    = "flowrun.batch.v1.job."
	reportSubject = "flowrun.batch.v1.report."

	beat         = 500 * time.Millisecond
	silence      = 4 * time.Second // after which a node or a batch is taken for dead
	mostAttempts = 3               // a job that kills its node must not kill them all
)

// The states that a node reports.
const (
	declined = "declined" // it does not see the batch's folder
	running  = "running"
	finished = "finished"
)

// wanted is the batch's answer to the one attempt that it waits for.
const wanted = "wanted"

type report struct {
	Result
	State string `json:"state"`
	Error string `json:"error"`
}

// declare makes the queue if it is not there, as on a server that lost its store.
func declare(ctx context.Context, b *bus.Bus) (jetstream.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, silence)
	defer cancel()
	return b.JetStream.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name: streamName, Subjects: []string{jobSubject + "*"}, Retention: jetstream.WorkQueuePolicy, Storage: jetstream.MemoryStorage,
		// Offering a job that is already there changes nothing.
		MaxMsgsPerSubject: 1, Discard: jetstream.DiscardNew, DiscardNewPerSubject: true,
	})
}

// Queue has jobs done by the nodes that share the working directory.
type Queue struct {
	bus    *bus.Bus
	stream jetstream.Stream
	log    *slog.Logger
	warned sync.Map
	heard  atomic.Int64 // when a node last worked for this batch, in Unix nanoseconds
}

// NewQueue opens the work queue.
func NewQueue(ctx context.Context, b *bus.Bus, log *slog.Logger) (*Queue, error) {
	stream, err := declare(ctx, b)
	if err != nil {
		return nil, fmt.Errorf("cannot open the work queue at %s, which needs JetStream: %w", b.URL(), err)
	}
	q := &Queue{bus: b, stream: stream, log: log}
	q.heard.Store(time.Now().UnixNano())
	return q, nil
}

// Do implements [Worker].
func (q *Queue) Do(ctx context.Context, j *Job) (Result, error) {
	text, err := json.Marshal(j)
	if err != nil {
		return Result{}, err
	}
	token, reports := rand.Text(), make(chan *nats.Msg, 16)
	subscription, err := q.bus.ChanSubscribe(reportSubject+token, reports)
	if err != nil {
		return Result{}, err
	}
	// With nobody listening, nodes drop the job.
	defer subscription.Unsubscribe() //nolint:errcheck // it fails only on a closed connection
	offers, stop := context.WithCancelCause(ctx)
	var offering sync.WaitGroup
	defer offering.Wait()
	defer stop(nil)
	offering.Go(func() { stop(q.offer(offers, jobSubject+token, text)) })

	var attempts []Result
	for {
		select {
		case <-offers.Done():
			return Result{}, context.Cause(offers)
		case m := <-reports:
			var r report
			if json.Unmarshal(m.Data, &r) != nil {
				continue
			}
			if attempts = q.admit(j, attempts, r); len(attempts) > mostAttempts {
				return Result{}, fmt.Errorf("given up after %d nodes were lost while running it", mostAttempts)
			}
			if len(attempts) == 0 || attempts[len(attempts)-1].Attempt != r.Attempt {
				_ = m.Respond(nil) // a node that hears nothing gives up too
				continue
			}
			q.heard.Store(time.Now().UnixNano())
			if _ = m.Respond([]byte(wanted)); r.State != finished {
				continue
			}
			if r.Error != "" {
				return r.Result, errors.New(r.Error)
			}
			return r.Result, nil
		}
	}
}

// admit adds an attempt that is new. It supersedes the one before, whose node
// may be only slow.
func (q *Queue) admit(j *Job, attempts []Result, r report) []Result {
	if r.State == declined {
		q.warnOnce(fmt.Sprintf("node %s takes no jobs: its --root is not this folder", r.Node))
		return attempts
	}
	for _, earlier := range attempts {
		if earlier.Attempt == r.Attempt {
			return attempts
		}
	}
	if n := len(attempts); n > 0 && n < mostAttempts {
		q.log.Warn(fmt.Sprintf("%s: node %s was lost; trying again on %s", j.Input, attempts[n-1].Node, r.Node))
	}
	return append(attempts, r.Result)
}

// offer keeps a job in the queue until ctx ends, whatever becomes of the server.
func (q *Queue) offer(ctx context.Context, subject string, job []byte) error {
	for ticks := time.Tick(silence / 2); ; {
		call, cancel := context.WithTimeout(ctx, silence)
		_, err := q.bus.JetStream.Publish(call, subject, job)
		if cancel(); errors.Is(err, nats.ErrMaxPayload) {
			return fmt.Errorf("the job's variables do not fit in a message: %w", err)
		}
		if time.Since(time.Unix(0, q.heard.Load())) > 2*silence {
			q.warnOnce("waiting for a node: start flowrun node with this folder as its --root")
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			call, cancel := context.WithTimeout(context.WithoutCancel(ctx), beat)
			defer cancel()
			_ = q.stream.Purge(call, jetstream.WithPurgeSubject(subject)) // or the next node to take it drops it
			return nil
		}
	}
}

func (q *Queue) warnOnce(text string) {
	if _, said := q.warned.LoadOrStore(text, true); !said {
		q.log.Warn(text)
	}
}
