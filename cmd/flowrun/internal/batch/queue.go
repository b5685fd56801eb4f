package batch

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/flowrun/flowrun/internal/cluster/bus"
)

// A job is one message in a work queue, on a subject that ends in its folder's
// key and a word of its own. The node that takes it reports to the batch on a
// subject with the same end. The names carry the protocol's version, so that
// another version's nodes keep out.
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
	declined = "declined" // it does not see the job's folders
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
		Name: streamName, Subjects: []string{jobSubject + ">"}, Retention: jetstream.WorkQueuePolicy, Storage: jetstream.MemoryStorage,
		// Offering a job that is already there changes nothing.
		MaxMsgsPerSubject: 1, Discard: jetstream.DiscardNew, DiscardNewPerSubject: true,
		// A dead batch's jobs go by themselves; a live one offers them again.
		MaxAge: 4 * silence,
	})
}

// Queue has jobs done by the nodes that share the working directory.
type Queue struct {
	bus    *bus.Bus
	key    string
	log    *slog.Logger
	warned sync.Map
	heard  atomic.Int64 // when a node last worked for this batch, in Unix nanoseconds
}

// NewQueue opens the work queue.
func NewQueue(ctx context.Context, b *bus.Bus, log *slog.Logger) (*Queue, error) {
	if _, err := declare(ctx, b); err != nil {
		return nil, fmt.Errorf("cannot open the work queue at %s, which needs JetStream: %w", b.URL(), err)
	}
	key, err := makeKey()
	if err != nil {
		return nil, err
	}
	q := &Queue{bus: b, key: key, log: log}
	q.heard.Store(time.Now().UnixNano())
	return q, nil
}

// Do implements [Worker].
func (q *Queue) Do(ctx context.Context, j *Job) (Result, error) {
	text, err := json.Marshal(j)
	if err != nil {
		return Result{}, err
	}
	token, reports := q.key+"."+rand.Text(), make(chan *nats.Msg, 16)
	subscription, err := q.bus.ChanSubscribe(reportSubject+token, reports)
	if err != nil {
		return Result{}, err
	}
	// With nobody listening, nodes drop the job.
	defer subscription.Unsubscribe() //nolint:errcheck // it fails only on a closed connection

	t := &trials{}
	for offer := time.NewTimer(0); ; {
		select {
		case <-ctx.Done():
			return Result{}, ctx.Err()
		case <-offer.C: // whatever became of the server, a job that nobody runs is in the queue
			if err := q.offer(jobSubject+token, text); err != nil {
				return Result{}, err
			}
			offer.Reset(silence / 2)
		case m := <-reports:
			var r report
			if json.Unmarshal(m.Data, &r) != nil {
				continue
			}
			if counts, err := q.admit(j, t, r, time.Now()); err != nil {
				return Result{}, err
			} else if !counts {
				_ = m.Respond(nil) // a node that hears nothing gives up too
				continue
			}
			offer.Reset(silence)
			q.heard.Store(time.Now().UnixNano())
			if _ = m.Respond([]byte(wanted)); r.Error != "" {
				return r.Result, errors.New(r.Error)
			} else if r.State == finished {
				return r.Result, nil
			}
		}
	}
}

// trials are the attempts at one job. Only the last counts.
type trials struct {
	attempts []Result
	heard    time.Time // from the last
}

// admit reports whether an attempt is the one that counts. A new one supersedes
// one that has fallen silent, whose node may be only slow.
func (q *Queue) admit(j *Job, t *trials, r report, now time.Time) (bool, error) {
	n := len(t.attempts)
	switch i := slices.IndexFunc(t.attempts, func(a Result) bool { return a.Attempt == r.Attempt }); {
	case r.State == declined:
		q.warnOnce(fmt.Sprintf("node %s cannot see the jobs' files: is its --root only a copy of this folder?", r.Node))
		return false, nil
	case i >= 0 && i < n-1, i < 0 && now.Sub(t.heard) < silence/2:
		return false, nil
	case i < 0 && n == mostAttempts:
		return false, fmt.Errorf("given up after %d nodes were lost while running it", n)
	case i < 0:
		if t.attempts = append(t.attempts, r.Result); n > 0 {
			q.log.Warn(fmt.Sprintf("%s: node %s was lost; trying again on %s", j.Input, t.attempts[n-1].Node, r.Node))
		}
	}
	t.heard = now
	return true, nil
}

// offer does not wait for the server's answer: it is repeated until a node reports.
func (q *Queue) offer(subject string, job []byte) error {
	if err := q.bus.Publish(subject, job); errors.Is(err, nats.ErrMaxPayload) {
		return fmt.Errorf("the job's variables do not fit in a message: %w", err)
	}
	if time.Since(time.Unix(0, q.heard.Load())) > 2*silence {
		q.warnOnce("waiting for a node: start flowrun node with this folder as its --root")
	}
	return nil
}

func (q *Queue) warnOnce(text string) {
	if _, said := q.warned.LoadOrStore(text, true); !said {
		q.log.Warn(text)
	}
}
