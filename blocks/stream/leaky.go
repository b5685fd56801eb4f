package stream

import (
	"context"

	"github.com/flowrun/flowrun/blocks/internal/live"
	"github.com/flowrun/flowrun/flow"
)

// LeakyQueue never holds its writer up. It keeps the items that its readers are
// not ready for, and drops what does not fit, as a live source does.
type LeakyQueue struct {
	In     flow.Input
	Out    flow.Output
	Buffer int `param:"buffer" min:"0" doc:"Items that are kept while its readers are behind; by default about two seconds."`

	stream flow.Stream
	queue  *live.Buffer
	plan   context.Context // of the latest call: it changes at a commit

	rateVaries, frequencyVaries bool
}

// Setup passes the stream on, but for its length.
func (b *LeakyQueue) Setup(s *flow.Setup) error {
	if b.queue != nil {
		b.rateVaries = b.rateVaries || s.In[0].Rate != b.stream.Rate
		b.frequencyVaries = b.frequencyVaries || s.In[0].Frequency != b.stream.Frequency
	}
	b.stream = s.In[0]
	s.Out[0].Rate, s.Variable, s.OwnLabels = b.stream.Rate, true, true
	live.Leaky(&b.Out)
	return live.CheckBuffer(b.Buffer, b.stream.Type)
}

// Open makes the queue.
func (b *LeakyQueue) Open(env *flow.Env) error {
	b.queue = live.NewBuffer(b.Buffer)
	b.queue.CountDrops(env.Log, env.Count)
	return nil
}

// Work takes all its input, and gives what there is room for.
func (b *LeakyQueue) Work(env *flow.Env) error {
	b.queue.PutInput(&b.In, b.stream)
	if b.plan != env.Context {
		b.plan = env.Context
		b.restate()
	}
	b.queue.Give(context.Background(), &b.Out, b.stream.Type, 0)
	return nil
}

// restate corrects the readers after a commit, which may tell them of the input's
// stream as it was planned or as it is now. The items in the queue are older than that.
func (b *LeakyQueue) restate() {
	oldest, some, _ := b.queue.Peek()
	if some && b.rateVaries {
		b.Out.Label(0, flow.LabelRate, oldest.Stream.Rate)
	}
	if some && b.frequencyVaries {
		b.Out.Label(0, flow.LabelFrequency, oldest.Stream.Frequency)
	}
}

// Flush gives the rest.
func (b *LeakyQueue) Flush(*flow.Env) error {
	b.queue.Give(context.Background(), &b.Out, b.stream.Type, 0)
	return nil
}

// Close logs the total of the drops.
func (b *LeakyQueue) Close() error {
	b.queue.Report()
	return nil
}
