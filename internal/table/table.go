package table

import (
	"fmt"
	"reflect"

	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/diag/limits"
)

// Table is a list or a matrix. It is never changed, so blocks share it.
type Table struct {
	// Numbers is a slice of Go numbers, row by row.
	Numbers any
	// Columns is 0 for a list.
	Columns int
	// doubt, if not nil, is why two columns may not be the parts of complex numbers.
	doubt error
}

// Len returns how many numbers it has.
func (t Table) Len() int { return reflect.ValueOf(t.Numbers).Len() }

// List returns it as it would be written: a list, or a list of rows. A single
// row or column is a list, as in numpy.loadtxt.
func (t Table) List() (any, error) {
	if t.Columns <= 1 || t.Columns == t.Len() {
		return t.Numbers, nil
	}
	return t.Rows(), t.doubt
}

// Rows returns a list of its rows, of which a list has one.
func (t Table) Rows() any {
	numbers, columns := reflect.ValueOf(t.Numbers), t.Columns
	if columns == 0 {
		columns = t.Len()
	}
	count := t.Len() / columns
	rows := reflect.MakeSlice(reflect.SliceOf(numbers.Type()), count, count)
	for i := range count {
		rows.Index(i).Set(numbers.Slice3(i*columns, (i+1)*columns, (i+1)*columns))
	}
	return rows.Interface()
}

func (t Table) withoutFirstColumn() Table {
	numbers := reflect.ValueOf(t.Numbers)
	rest := reflect.MakeSlice(numbers.Type(), 0, t.Len())
	for row := 0; row < t.Len(); row += t.Columns {
		rest = reflect.AppendSlice(rest, numbers.Slice(row+1, row+t.Columns))
	}
	return Table{Numbers: rest.Interface(), Columns: t.Columns - 1}
}

func faultf(hint, format string, args ...any) error {
	return &params.Error{Message: fmt.Sprintf(format, args...), Hint: hint}
}

// checkSize comes before the numbers are made.
func checkSize(numbers float64) error {
	switch {
	case numbers == 0:
		return faultf("", "it has no numbers")
	case numbers > limits.TableNumbers:
		return faultf("read so many as a stream, with file_source", "it is over a table's limit of %d numbers", limits.TableNumbers)
	}
	return nil
}
