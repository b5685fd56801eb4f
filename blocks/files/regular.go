package files

import (
	"errors"
	"io"
	"os"
	"runtime"
	"sort"
	"sync"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/sampleio/recording"
)

const (
	// One thread copies from the page cache at a tenth of a GPU link's rate,
	// so a read is shared out, in pieces worth waking a thread for.
	mostThreads   = 16
	smallestPiece = 256 << 10
	// A repeated file up to largestLoop bytes is kept in memory, laid end to
	// end until it fills shortestLoop.
	largestLoop  = 4 << 20
	shortestLoop = 32 << 10
)

var errShrank = errors.New("the file became shorter while it was being read")

// regularReader reads a file that can be read at any offset.
type regularReader struct {
	file   *os.File
	layout *recording.Layout
	ends   []int64 // the item after each span
	items  int64
	repeat bool
	loop   []byte
	next   int64 // within the file
	whole  bool  // every item has been read
	check  *hashCheck

	pieces  []piece
	working sync.WaitGroup
	helpers sync.WaitGroup
}

// piece is one thread's share of a read.
type piece struct {
	room  []byte
	first int64
	err   error
	start chan struct{}
}

func newRegularReader(env *flow.Env, file *os.File, layout *recording.Layout, repeat bool) (*regularReader, error) {
	r := &regularReader{file: file, layout: layout, repeat: repeat}
	r.pieces = make([]piece, min(runtime.GOMAXPROCS(0), mostThreads))
	for _, span := range layout.Spans {
		r.items += span.Size / int64(layout.Encoding.Stored())
		r.ends = append(r.ends, r.items)
	}
	if size := r.items * int64(layout.Encoding.Type.Size()); repeat && size > 0 && size <= largestLoop {
		loop := make([]byte, size*(1+shortestLoop/size))
		if err := r.fill(loop[:size], 0); err != nil {
			return nil, err
		}
		for at := size; at < int64(len(loop)); at += size {
			copy(loop[at:], loop[:size])
		}
		r.loop = loop
	}
	if layout.SHA512 != nil {
		r.check = startHashCheck(env.Abandoned, file, layout)
	}
	return r, nil
}

func (r *regularReader) read(_ *flow.Env, room []byte) (int, error) {
	size := r.layout.Encoding.Type.Size()
	n := len(room) / size
	if !r.repeat || r.items == 0 {
		n = int(min(int64(n), r.items-r.next))
	}
	if n == 0 {
		return 0, io.EOF
	}
	pieces := r.pieces[:max(1, min(len(r.pieces), n*size/smallestPiece))]
	r.working.Add(len(pieces) - 1)
	for i := len(pieces) - 1; i >= 0; i-- {
		from, to := n*i/len(pieces), n*(i+1)/len(pieces)
		p := &pieces[i]
		p.room, p.first = room[from*size:to*size], r.next+int64(from)
		if i > 0 {
			r.handOver(p)
		}
	}
	pieces[0].err = r.fill(pieces[0].room, pieces[0].first)
	r.working.Wait()
	for i := range pieces {
		if pieces[i].err != nil {
			return 0, pieces[i].err
		}
	}
	r.next += int64(n)
	r.whole = r.whole || r.next >= r.items
	if !r.repeat && r.whole {
		return n, io.EOF
	}
	r.next %= r.items
	if r.repeat && r.check != nil {
		return n, r.check.poll()
	}
	return n, nil
}

// handOver gives p to its own goroutine, which stays for the later chunks.
func (r *regularReader) handOver(p *piece) {
	if p.start == nil {
		p.start = make(chan struct{}, 1)
		r.helpers.Go(func() {
			for range p.start {
				p.err = r.fill(p.room, p.first)
				r.working.Done()
			}
		})
	}
	p.start <- struct{}{}
}

// fill reads items from first on, going round at the end of the file.
func (r *regularReader) fill(room []byte, first int64) error {
	encoding := r.layout.Encoding
	size, stored := int64(encoding.Type.Size()), int64(encoding.Stored())
	for len(room) > 0 {
		first %= r.items
		var n int64
		if r.loop != nil {
			n = int64(copy(room, r.loop[first*size:])) / size
		} else {
			i := sort.Search(len(r.ends), func(i int) bool { return r.ends[i] > first })
			span, left := r.layout.Spans[i], r.ends[i]-first
			n = min(left, int64(len(room))/size)
			if _, err := r.file.ReadAt(room[:n*stored], span.Offset+span.Size-left*stored); errors.Is(err, io.EOF) {
				return errShrank
			} else if err != nil {
				return err
			}
			encoding.Decode(room[:n*size])
		}
		room, first = room[n*size:], first+n
	}
	return nil
}

// close gives the check's verdict, once every item is on its way. A run that
// has read only part of the file does not wait for one.
func (r *regularReader) close() error {
	for i := range r.pieces {
		if r.pieces[i].start != nil {
			close(r.pieces[i].start)
		}
	}
	r.helpers.Wait()
	if r.check == nil {
		return nil
	}
	return r.check.finish(r.whole)
}
