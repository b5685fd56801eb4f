package layout

import (
	"encoding/json"
	"math"
	"strconv"
	"testing"
)

func TestBlocksNeverOverlap(t *testing.T) {
	for _, n := range []int{1, 30, mostParts} {
		p := &Picture{Edges: []*Edge{{From: "0", To: "0.loop"}, {From: strconv.Itoa(n - 1), To: "0"}, {From: "0", To: "missing"}}}
		for i := range n {
			p.Blocks = append(p.Blocks, &Block{Name: strconv.Itoa(i), Group: []string{"", "a", "a", "b"}[i%4]})
			p.Edges = append(p.Edges, &Edge{From: strconv.Itoa(i / 2), To: strconv.Itoa(i)})
		}
		if err := p.Arrange(); err != nil {
			t.Fatal(n, err)
		}
		if _, err := json.Marshal(p); err != nil || len(p.Edges) != n+2 {
			t.Errorf("%d blocks have %d edges: %v", n, len(p.Edges), err)
		}
		for i, a := range p.Blocks {
			if a.X < blockWidth/2 || a.X+blockWidth/2 > p.Width || a.Y+blockHeight/2 > p.Height {
				t.Fatalf("%+v is outside %g by %g", a, p.Width, p.Height)
			}
			for _, b := range p.Blocks[:i] {
				if math.Abs(a.X-b.X) < blockWidth && math.Abs(a.Y-b.Y) < blockHeight {
					t.Fatalf("%+v overlaps %+v", a, b)
				}
			}
		}
	}
}
