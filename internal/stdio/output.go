package stdio

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// Standard is the path of standard input and output.
const Standard = "-"

// Output is a file being written, whose errors name it as the user did.
type Output struct {
	// Seekable says that WriteAt and Truncate work.
	Seekable bool

	file    *os.File
	name    string
	unwatch func() bool
}

// Create empties or creates a file, or takes standard output. It waits for a
// FIFO's reader until ctx ends, and for room in a pipe until abandoned ends.
func Create(ctx, abandoned context.Context, path string) (*Output, error) {
	o := &Output{name: path}
	var err error
	if path == Standard || path == "/dev/stdout" { // which Reserve may have moved
		o.name = "standard output"
		o.file, err = reopen(os.Stdout)
	} else if o.file, err = create(ctx, path); err == nil {
		info, statErr := o.file.Stat()
		o.Seekable = statErr == nil && info.Mode().IsRegular()
	}
	if err != nil {
		return nil, Failed("create", o.name, err)
	}
	o.unwatch = context.AfterFunc(abandoned, func() { _ = o.file.SetWriteDeadline(time.Now()) }) // a regular file has none
	return o, nil
}

func (o *Output) Write(b []byte) (int, error) {
	n, err := o.file.Write(b)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = context.Canceled
	}
	return n, Failed("write", o.name, err)
}

// WriteAt writes at an offset, and leaves the place of the next Write alone.
func (o *Output) WriteAt(b []byte, offset int64) (int, error) {
	n, err := o.file.WriteAt(b, offset)
	return n, Failed("write", o.name, err)
}

// Truncate cuts the file, or lengthens it with zeros.
func (o *Output) Truncate(size int64) error { return Failed("write", o.name, o.file.Truncate(size)) }

// Close closes the file.
func (o *Output) Close() error {
	o.unwatch()
	return Failed("write", o.name, o.file.Close())
}

// Failed words an error with the file's name in it once. It keeps nil nil.
func Failed(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, name, err)
}
