package message

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/sampleio/recording"
	"github.com/flowrun/flowrun/internal/sampleio/stdio"
)

// Print writes each message as a line.
type Print struct {
	In flow.MessageIn

	Path   flow.Path `param:"path" default:"-" doc:"The file, or - for standard output."`
	Prefix string    `param:"prefix,live" doc:"Text to start each line with."`

	out   *stdio.Output
	lines *bufio.Writer
}

// Setup names the file.
func (p *Print) Setup(s *flow.Setup) error {
	s.Writes = []string{string(p.Path)}
	return recording.CheckTextName(string(p.Path))
}

// Open opens the file.
func (p *Print) Open(env *flow.Env) (err error) {
	p.out, err = stdio.Create(env.Context, env.Abandoned, string(p.Path))
	p.lines = bufio.NewWriter(p.out)
	return err
}

// Work writes the messages that have come.
func (p *Print) Work(*flow.Env) error {
	encoder := json.NewEncoder(p.lines)
	encoder.SetEscapeHTML(false)
	for message, ok := p.In.Next(); ok; message, ok = p.In.Next() {
		_, _ = p.lines.WriteString(p.Prefix) // Flush has the error
		if text, ok := message.(string); ok {
			_, _ = p.lines.WriteString(text + "\n")
		} else if err := encoder.Encode(params.MapScalars(plain(message), finite)); err != nil {
			return err
		}
	}
	return p.lines.Flush()
}

// Flush empties an earlier file, if the input has ended cleanly with no message.
func (p *Print) Flush(env *flow.Env) error {
	if p.out.KeepsEarlier(env.Context, env.Log) {
		return nil
	}
	_, err := p.out.Write(nil)
	return err
}

// finite spells out a number that JSON has no form for.
func finite(scalar any) any {
	if x, ok := scalar.(float64); ok && (math.IsNaN(x) || math.IsInf(x, 0)) {
		return fmt.Sprint(x)
	}
	return scalar
}

// Close closes the file.
func (p *Print) Close() error { return p.out.Close() }
