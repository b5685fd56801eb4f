package spectral

import "github.com/flowrun/flowrun/flow"

// Register adds the family's block types to r.
func Register(r *flow.Registry) {
	r.Register("fft", `Transforms each frame to its spectrum, or back.

y[k] = Σ w[j]·x[j]·e^(−2πi·jk/size), as numpy.fft.fft; with inverse, e^(+2πi·jk/size) and divided by size, as ifft. shift applies fftshift to the output, or with inverse, ifftshift to the weighted input. Any size works, and powers of two are the fastest. A last, partial frame is dropped with a warning. The relative RMS error is under 1e-5.
Takes f32 or cf32, as plain items or frames, and gives frames of cf32.

    {type: fft, size: 1024, window: hann, shift: true}`, func() flow.Block { return &FFT{} })
	r.Register("window", `Weights each frame with a window.

y[n] = x[n]·w[n mod size], where n counts elements and w is periodic, as scipy.signal.get_window makes it. The relative RMS error is under 1e-6.
Takes f32 or cf32, as plain items or frames, and gives the same.

    {type: window, size: 1024, window: blackman}`, func() flow.Block { return &Window{} })
	r.Register("spectrum", `Gives averaged power spectra, in which a full-scale tone reads 1 (0 dB).

y[k] is the mean of |Σ w[j]·x[j]·e^(−2πi·jk/size)|² / (Σ w)² over average segments, by Welch's method. With overlap, the first segment begins that far before the stream, in zeros. Segments left over at the end are dropped with a warning. The relative RMS error is under 1e-5.
Takes plain cf32 and gives frames of size f32 from −rate/2 upwards, with frequency 0 at size/2; or plain f32 and gives size/2 + 1 from 0 to rate/2, with all but 0 and rate/2 multiplied by 4.

    {type: spectrum, size: 1024, average: 100, overlap: 0.5, db: true}`, func() flow.Block { return &Spectrum{} })
	r.Register("channelizer", `Splits a band into equal channels, with a polyphase filter bank.

With M channels and D = M/oversample, y[m][c] = Σ h[j]·x[mD − j]·e^(−2πi·c·(mD − j)/M) from zero state: a mixer and a fir for each channel, so N items give ceil(N/D) frames. Channel c is centred c·rate/M above the input's centre, and from M/2 on, (M − c)·rate/M below it. GNU Radio's critically sampled pfb.channelizer_ccf has the same order, and takes each frame M − 1 items later: put one zero before x and skip the first frame to get its output. The relative RMS error is under 1e-5.
Takes plain f32 or cf32, and gives frames of cf32 with one element a channel, at rate/D.

    {type: channelizer, channels: 64, oversample: 2}`, func() flow.Block { return &Channelizer{} })
	r.Register("select_channel", `Takes one element of each frame, such as a channel of a channelizer.

y[m] = x[m][channel], exactly.
Takes frames of any type, and gives plain items of it.

    {type: select_channel, channel: -3, spacing: 12.5k}`, func() flow.Block { return &SelectChannel{} })
}
