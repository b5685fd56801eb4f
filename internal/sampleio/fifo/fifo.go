package fifo

// Queue is first in, first out. The zero Queue is empty.
type Queue[T any] struct {
	ring        []T // its length is a power of two
	head, count int
}

// Len returns the number of values.
func (q *Queue[T]) Len() int { return q.count }

// At returns the value that is i places from the front.
func (q *Queue[T]) At(i int) *T { return &q.ring[(q.head+i)&(len(q.ring)-1)] }

// Push adds v at the back.
func (q *Queue[T]) Push(v T) {
	if q.count == len(q.ring) {
		larger := make([]T, max(8, 2*q.count))
		for i := range q.count {
			larger[i] = *q.At(i)
		}
		q.ring, q.head = larger, 0
	}
	*q.At(q.count) = v
	q.count++
}

// Pop removes and returns the front value, which must exist.
func (q *Queue[T]) Pop() T {
	var v T
	v, *q.At(0) = *q.At(0), v
	q.head, q.count = (q.head+1)&(len(q.ring)-1), q.count-1
	return v
}
