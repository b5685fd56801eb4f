package live

// ring holds the items that the graph was not ready for. Its one writer and
// one reader use their own parts of it without a lock.
type ring struct {
	bytes       []byte
	size        int // of an item
	first, held int // in items
}

func (r *ring) capacity() int { return len(r.bytes) / r.size }

// oldest returns the held items that lie in one piece.
func (r *ring) oldest() []byte {
	return r.bytes[r.first*r.size : min(r.first+r.held, r.capacity())*r.size]
}

// free returns the room that lies in one piece after the newest item. Only
// the writer calls it, so an empty ring can start again at its first, warm page.
func (r *ring) free() []byte {
	if r.held == 0 {
		r.first = 0
	}
	end := (r.first + r.held) % r.capacity()
	return r.bytes[end*r.size : min(end+r.capacity()-r.held, r.capacity())*r.size]
}

func (r *ring) release(items int) {
	r.first, r.held = (r.first+items)%r.capacity(), r.held-items
}

// append copies in items, for which there is room.
func (r *ring) append(items []byte) {
	for len(items) > 0 {
		n := copy(r.free(), items)
		items, r.held = items[n:], r.held+n/r.size
	}
}
