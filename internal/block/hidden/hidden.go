package hidden

// Field carries a value. A public struct embeds it under an unexported alias.
type Field[T any] struct{ value T } //nolint:unused // Of reaches it

func (f *Field[T]) held() *T { return &f.value } //nolint:unused // it implements Holder

// Holder is a pointer to a struct that embeds a Field.
type Holder[T any] interface{ held() *T }

// Of returns the value that h carries.
func Of[T any](h Holder[T]) *T { return h.held() }
