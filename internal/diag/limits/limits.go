package limits

// A topology, ours or Pothos's.
const (
	FileBytes = 8 << 20
	// FileEntries bounds a file's lines, entries and brackets, which are counted
	// before a parser makes a node of each.
	FileEntries = 1_000_000
	Nesting     = 64
	// Values counts aliases, variables and composites as if written out.
	Values          = 4_000_000
	VariableChain   = 1000 // variables that wait for one another
	ExpressionBytes = 1000
	CompositeDepth  = 32
	Blocks          = 10_000 // composites and their blocks included
	Ports           = 100_000
)

// The tables that a topology reads from files or computes.
const (
	TableBytes      = 257 << 20 // of a file: the most numbers as cf64, and a header
	TableNumbers    = 1 << 24
	AllTableNumbers = 1 << 26 // after which no further table is made
)

// A kernel's source, counting a file each time that it is included.
const (
	KernelBytes  = 4 << 20
	KernelTokens = 1 << 20 // as written, and again as macros make or read them
	Includes     = 4096
	IncludeDepth = 32
	MacroDepth   = 200 // also of the expression in an #if
)

// Streams.
const (
	VectorLength = 1 << 26
	StepBytes    = 1 << 30 // of history and one step on any port, and of all the steps of a launch
	RateRatio    = 1e30    // between connected blocks
	RingBytes    = 4 << 30 // that a live source keeps
	TagValues    = 1 << 20 // in the tags of one ZeroMQ message
	DelayItems   = 1 << 32
	// bufferBytes is the most that [Memory] gives.
	bufferBytes = 64 << 30
)
