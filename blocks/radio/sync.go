package radio

import (
	"cmp"
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/flowrun/flowrun/flow"
)

const syncWordDoc = `Labels each place where a word occurs in a stream of bits.

The label is on the word's last bit, so the payload starts at the next. Its value has errors, the number of wrong bits, and inverted. Matches may overlap. Takes a u8 for each bit, as slicer gives, with any but 0 as 1, and passes them on unchanged.

    {type: sync_word, word: 0x7CD215D8, errors: 2}`

const mostWordBits = 64

// SyncWord labels each place where a word occurs in a stream of bits.
type SyncWord struct {
	In  flow.In[uint8]
	Out flow.Out[uint8]

	Word     string `param:"word,required,live" doc:"Up to 64 bits, first bit first: hexadecimal as 0x1ACFFC1D, or binary as 0b0111 or 0111. Leading zeros count."`
	Errors   int    `param:"errors,live" min:"0" doc:"How many bits may be wrong."`
	Inverted bool   `param:"inverted,live" default:"false" doc:"Also match the word with every bit flipped, as BPSK may give it."`
	Key      string `param:"key" default:"sync" doc:"The label's key."`

	word   uint64
	length int
	recent uint64
}

// Setup reads the word.
func (w *SyncWord) Setup(s *flow.Setup) (err error) {
	digits, width := strings.ToLower(strings.NewReplacer(" ", "", "_", "").Replace(w.Word)), 1
	if hex, ok := strings.CutPrefix(digits, "0x"); ok {
		digits, width = hex, 4
	} else {
		digits = strings.TrimPrefix(digits, "0b")
	}
	w.length, s.Cost = len(digits)*width, 1.5
	w.word, err = strconv.ParseUint(digits, 1<<width, mostWordBits)
	// With more, every place would match.
	most := (w.length - 1) / (1 + int(bit(w.Inverted)))
	switch {
	case w.length > mostWordBits:
		return &flow.Error{Param: "word", Message: fmt.Sprintf("a word of %d bits is over the limit of %d", w.length, mostWordBits), Hint: "search for its last 64 bits"}
	case err != nil:
		return &flow.Error{Param: "word", Message: fmt.Sprintf("%q is not a word of bits", w.Word), Hint: "write it like 0x7E or 0b01111110"}
	case w.Errors > most:
		return &flow.Error{Param: "errors", Message: fmt.Sprintf("with %d errors, a word of %d bits matches everywhere", w.Errors, w.length), Hint: fmt.Sprintf("allow at most %d", most)}
	}
	return nil
}

// Work searches.
func (w *SyncWord) Work(*flow.Env) error {
	src, recent, mask := w.In.Items(), w.recent, ^uint64(0)>>(mostWordBits-w.length)
	copy(w.Out.Items(), src)
	for i, b := range src {
		recent = recent<<1 | uint64(bit(b != 0))
		wrong := bits.OnesCount64((recent ^ w.word) & mask)
		inverted := w.Inverted && w.length-wrong <= w.Errors
		if inverted {
			wrong = w.length - wrong
		}
		if wrong <= w.Errors && w.In.Index()+uint64(i+1) >= uint64(w.length) {
			w.Out.Label(i, cmp.Or(w.Key, "sync"), map[string]any{"errors": wrong, "inverted": inverted})
		}
	}
	w.recent = recent
	return nil
}
