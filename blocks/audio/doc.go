// Package audio has the block that plays a stream through ALSA, whose library
// it loads at run time. It leaves resampling and mixing to ALSA's plugins.
package audio
