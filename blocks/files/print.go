package files

import (
	"errors"
	"strconv"
	"strings"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/sampleio/recording"
	"github.com/flowrun/flowrun/internal/sampleio/stdio"
)

// textBatch is how much text is gathered for one write.
const textBatch = 64 << 10

// Print writes each item as a line of text.
type Print struct {
	In flow.Input

	Path     flow.Path `param:"path" default:"-" doc:"The file, or - for standard output."`
	Header   string    `param:"header" doc:"Text to write before the first item."`
	Decimals *int      `param:"decimals,live" min:"0" max:"30" doc:"Digits after the point. When absent, the fewest that keep a float's exact value."`

	item flow.Type
	out  *stdio.Output
	text []byte
}

// Setup names the file.
func (p *Print) Setup(setup *flow.Setup) error {
	p.item, setup.Writes = setup.In[0].Type, []string{string(p.Path)}
	return recording.CheckTextName(string(p.Path))
}

// Open opens the file. There the header waits for the first item.
func (p *Print) Open(env *flow.Env) (err error) {
	if p.out, err = stdio.Create(env.Context, env.Abandoned, string(p.Path)); err != nil || p.Header == "" {
		return err
	}
	p.text = []byte(strings.TrimSuffix(p.Header, "\n") + "\n")
	if p.out.Seekable {
		return nil
	}
	if err := p.write(); err != nil {
		return errors.Join(err, p.out.Close())
	}
	return nil
}

func (p *Print) write() error {
	_, err := p.out.Write(p.text)
	p.text = p.text[:0]
	return err
}

// Flush replaces an earlier file, if the input has ended cleanly with no item.
func (p *Print) Flush(env *flow.Env) error {
	if p.out.KeepsEarlier(env.Context, env.Log) {
		return nil
	}
	return p.write()
}

// Work writes the items.
func (p *Print) Work(*flow.Env) error {
	part := p.item.Part()
	items, size, columns := p.In.Bytes(), part.Size(), p.item.Size()/part.Size()
	for i := range len(items) / size {
		end := byte('\t')
		if (i+1)%columns == 0 {
			end = '\n'
		}
		p.text = append(p.appendNumber(p.text, part, items[i*size:]), end)
		if len(p.text) >= textBatch || (i+1)*size == len(items) {
			if err := p.write(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Print) appendNumber(text []byte, part flow.Type, b []byte) []byte {
	style, digits := byte('g'), -1
	if p.Decimals != nil {
		style, digits = 'f', *p.Decimals
	}
	switch part {
	case flow.F32:
		return strconv.AppendFloat(text, float64(flow.Cast[float32](b)[0]), style, digits, 32)
	case flow.F64:
		return strconv.AppendFloat(text, flow.Cast[float64](b)[0], style, digits, 64)
	}
	var word uint64
	for i, x := range b[:part.Size()] {
		word |= uint64(x) << (8 * i)
	}
	if part == flow.U8 || part == flow.U16 || part == flow.U32 || part == flow.U64 {
		return strconv.AppendUint(text, word, 10)
	}
	spare := 64 - 8*part.Size()
	return strconv.AppendInt(text, int64(word)<<spare>>spare, 10)
}

// Close closes the file.
func (p *Print) Close() error { return p.out.Close() }
