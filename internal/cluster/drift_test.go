package cluster_test

import "testing"

func TestAJoinThatDriftsTooFarEndsTheRun(t *testing.T) {
	r := newRig(t)
	r.joinWindow = 2 << 20
	run, err := r.start(`blocks:
  in:   {type: ramp, node: a}
  late: {type: skip, items: 1000G, node: a}
  sum:  {type: add, node: b}
  out:  {type: keep}
connect: [in -> sum.a -> out, in -> late -> sum.b]`)
	r.must(err)
	r.wantError(run.Wait(), `block "sum"`, "stalled", "in.out -> sum.a full", "late.out -> sum.b empty", "2 MiB")
}
