package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/flowrun/flowrun/internal/stdio"
)

// standard is the path of standard input and output.
const standard = "-"

// output is a file being written, whose errors name it as the user did.
type output struct {
	file *os.File
	name string
}

func (o *output) create(ctx context.Context, path string) (err error) {
	if o.name = path; path == standard {
		o.name = "standard output"
		o.file, err = stdio.Dup(os.Stdout)
	} else {
		o.file, err = stdio.Create(ctx, path)
	}
	return failed("create", o.name, err)
}

func (o *output) write(b []byte) error {
	_, err := o.file.Write(b)
	return failed("write", o.name, err)
}

func (o *output) close() error { return failed("write", o.name, o.file.Close()) }

// failed words an error with the file's name in it once.
func failed(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, name, err)
}
