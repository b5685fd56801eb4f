package main

import "os"

// traceFile is the file given to --trace. It is created when first written to,
// so that a run which fails to start leaves the last trace as it was.
type traceFile struct {
	path string
	file *os.File
}

func (f *traceFile) Write(data []byte) (_ int, err error) {
	if f.file == nil {
		if f.file, err = os.Create(f.path); err != nil {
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
