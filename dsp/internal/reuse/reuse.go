package reuse

import "sync"

// List holds values that are not in use. The zero List is empty.
type List[T any] struct {
	mu   sync.Mutex
	free []*T
}

// Get returns a value that was put back, or else a zero one.
func (l *List[T]) Get() *T {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.free) == 0 {
		return new(T)
	}
	v := l.free[len(l.free)-1]
	l.free = l.free[:len(l.free)-1]
	return v
}

// Put gives v back.
func (l *List[T]) Put(v *T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.free = append(l.free, v)
}
