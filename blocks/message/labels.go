package message

import (
	"slices"

	"github.com/flowrun/flowrun/flow"
)

// LabelsToMessages sends each [flow.Label] of a stream.
type LabelsToMessages struct {
	In  flow.Input
	Out flow.MessageOut `doc:"Labels, or their values."`

	Keys       []string `param:"keys,live" doc:"The labels to send; all when absent."`
	ValuesOnly bool     `param:"values_only" default:"false" doc:"Send only each label's value, as a parameter takes it."`
}

// Setup says that the items are not looked at.
func (*LabelsToMessages) Setup(s *flow.Setup) error {
	s.Gate = true
	return nil
}

// Work sends the labels.
func (b *LabelsToMessages) Work(*flow.Env) error {
	for _, l := range b.In.Labels() {
		switch {
		case len(b.Keys) > 0 && !slices.Contains(b.Keys, l.Key):
		case b.ValuesOnly:
			b.Out.Send(l.Value)
		default:
			b.Out.Send(l)
		}
	}
	return nil
}

// Flush sends the labels that came after their items.
func (b *LabelsToMessages) Flush(env *flow.Env) error { return b.Work(env) }
