package flow

import (
	"fmt"
	"strings"
)

// Position is a place in a user's file. The zero Position is nowhere.
type Position struct {
	File         string
	Line, Column int
}

// String returns file:line:column, as far as they are known.
func (p Position) String() string {
	s := p.File
	if p.Line > 0 {
		s += fmt.Sprintf(":%d", p.Line)
		if p.Column > 0 {
			s += fmt.Sprintf(":%d", p.Column)
		}
	}
	return s
}

// Error is a fault that the user can mend. A block fills in what it knows,
// usually Param, Message and Hint, and the runtime adds its name and place.
// Several faults are reported together, by errors.Join.
type Error struct {
	Pos Position
	// Within is the line and column in the text of Param, where that has lines.
	Within  Position
	Block   string
	Param   string // the parameter at fault, as "taps" or "args.gain"
	Message string
	Hint    string // the remedy
	Err     error  // the cause, if there is one; it is printed when Message is empty
}

// Error returns the place and fault on one line, and the remedy below it.
func (e *Error) Error() string {
	var s strings.Builder
	if place := e.Pos.String(); place != "" {
		s.WriteString(place + ": ")
	}
	if e.Block != "" {
		fmt.Fprintf(&s, "block %q: ", e.Block)
	}
	if e.Within.Line > 0 {
		s.WriteString(Position{e.Param, e.Within.Line, e.Within.Column}.String() + ": ")
	}
	if e.Message == "" && e.Err != nil {
		s.WriteString(e.Err.Error())
	}
	s.WriteString(e.Message)
	if e.Hint != "" {
		s.WriteString("\n  " + strings.ReplaceAll(e.Hint, "\n", "\n  "))
	}
	return s.String()
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }
