package flow

// CountClipped names the counter, for [Env.Count], of real values that a block
// has saturated. The runtime warns when it starts to count, and logs its total.
const CountClipped = "clipped"
