package hidden

// Field carries a value. A public struct embeds it under an unexported alias.
type Field[T any] struct{ value T }

func (f *Field[T]) held() *T { return &f.value } //nolint:unused // it implements Holder

func (f Field[T]) copied() T { return f.value }

// Holder is a pointer to a struct that embeds a Field.
type Holder[T any] interface{ held() *T }

// Of returns the value that h carries.
func Of[T any](h Holder[T]) *T { return h.held() }

// Read is [Of] for a struct that must not be moved to the heap, as taking its
// address through an interface would.
func Read[T any, H interface{ copied() T }](h H) T { return h.copied() }

// Sealed is embedded in a public interface to keep other modules from
// implementing it, so that adding a method breaks nobody.
type Sealed interface{ sealed() }

// Seal is embedded in the types that implement such an interface.
type Seal struct{}

func (Seal) sealed() {}
