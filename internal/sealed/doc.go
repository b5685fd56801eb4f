// Package sealed keeps other modules from implementing a public interface, so
// that adding a method to it breaks nobody.
package sealed

// Interface is embedded in such an interface.
type Interface interface{ sealed() }

// Mark is embedded in the types that implement one.
type Mark struct{}

func (Mark) sealed() {}
