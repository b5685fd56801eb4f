// Package packet decodes the data that narrow FM channels carry: POCSAG pages
// and AX.25 frames, from audio to lines of text. It knows nothing of tuning,
// files or radios.
package packet
