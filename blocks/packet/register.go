package packet

import "github.com/flowrun/flowrun/flow"

// Register adds the family's block types to r.
func Register(r *flow.Registry) {
	r.Register("fm_audio", fmAudioDoc, func() flow.Block { return &FMAudio{} })
	r.Register("pocsag", pocsagDoc, func() flow.Block { return &POCSAG{} })
	r.Register("ax25", ax25Doc, func() flow.Block { return &AX25{} })
}
