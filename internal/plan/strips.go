package plan

// strippable reports whether a block's Go code is a plain function of its
// items, which can be called on any strip of them.
func (b *Block) strippable() bool {
	s := b.Setup
	return b.Device == nil && b.elementwise && !b.isolated && !b.flushes &&
		s.Cost > 0 && s.Pace == 0 && !s.Gate && !s.Parallel && !s.OwnLabels
}

// joinOnHost is fusion for Go code: the blocks of one task take turns on
// strips that stay in the first-level cache. A task cannot be cut afterwards,
// so it ends where one core's share of the work does.
func (p *planner) joinOnHost(b *Block) bool {
	if p.NoFuse || len(b.Inputs) != 1 || !b.strippable() {
		return false
	}
	e, c := b.Inputs[0], b.component
	if e.Feedback || !e.From.strippable() || len(e.From.Readers()) > 1 || p.Exposed[e.From.Name] {
		return false
	}
	if c.hostLoad == 0 {
		for _, member := range c.blocks {
			if member.Device == nil {
				member.loadBefore, c.hostLoad = c.hostLoad, c.hostLoad+member.load()
			}
		}
	}
	share := max(c.hostLoad/float64(max(1, p.Cores)), 3*cacheTransfer*b.itemsIn()*float64(e.Items().Type.Size()))
	run := func(b *Block) int { return int((b.loadBefore + b.load()/2) / share) }
	if task := e.From.Task; len(task.Blocks) < longestFusion && run(b) == run(e.From) {
		b.Task, task.Blocks = task, append(task.Blocks, b)
	}
	return b.Task != nil
}

// load is the nanoseconds of Go code in a unit of time.
func (t *Task) load() (sum float64) {
	if t.Isolated() { // its Cost falls on another process
		return 0
	}
	for _, b := range t.Blocks {
		sum += b.load()
	}
	return sum
}
