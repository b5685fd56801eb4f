// Package files has the blocks that read and write files, pipes and the
// standard streams: file_source, file_sink and print. Items go straight between
// the file and a port's memory. What a header means is left to
// internal/sampleio/recording, and which memory a port has to the runtime.
package files
