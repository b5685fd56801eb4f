package main

import (
	"context"

	"github.com/flowrun/flowrun/internal/sampleio/stdio"
)

// traceFile is the file given to --trace. It is created when first written to,
// so that a run which fails to start leaves the last trace as it was.
type traceFile struct {
	path string
	file *stdio.Output
}

func (f *traceFile) Write(data []byte) (_ int, err error) {
	if f.file == nil {
		if f.file, err = stdio.Create(context.Background(), context.Background(), f.path); err != nil {
			return 0, err
		}
	}
	return f.file.Write(data)
}

func (f *traceFile) close() error {
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}
