package frames_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/flowrun/flowrun/blocks/frames"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/testing/oclgrind"
	"github.com/flowrun/flowrun/scheduler"
)

func noisePowers(n, looks int) []float32 {
	random, x := rand.New(rand.NewPCG(uint64(n), 0)), make([]float32, n)
	for i := range n * looks {
		x[i%n] += float32(random.ExpFloat64())
	}
	return x
}

func detect(t *testing.T, device string, block frames.CFAR, x []float32, length int) (found []map[string]any) {
	t.Helper()
	block.Labels = true
	source := &flowtest.Source[float32]{Items: x, Frame: length, Seed: 1}
	sink, _, err := through[float32](t, scheduler.Options{Device: device, Chunk: 1 + len(x)/length/3}, source, &block)
	if err != nil || !slices.Equal(sink.Items, x) {
		t.Fatalf("the frames did not pass: %v", err)
	}
	for _, label := range sink.Labels {
		if d := label.Value.(map[string]any); d["frame"] == label.Index {
			found = append(found, d)
		}
	}
	return found
}

// byDefinition visits every training cell, in float64.
func byDefinition(b frames.CFAR, x []float32, length int) (cells []int, noise []float64) {
	for cell, power := range x {
		row, element := cell/length%b.Rows, cell%length
		sum, n, peak := 0.0, 0.0, true
		for down := -b.GuardRows - b.TrainRows; down <= b.GuardRows+b.TrainRows; down++ {
			for along := -b.Guard - b.Train; along <= b.Guard+b.Train; along++ {
				r, e := row+down, element+along
				if b.Wrap {
					r, e = (r+b.Rows)%b.Rows, (e+length)%length
				}
				if r < 0 || r >= b.Rows || e < 0 || e >= length {
					continue
				}
				other := cell + (r-row)*length + e - element
				if max(down, -down) > b.GuardRows || max(along, -along) > b.Guard {
					sum, n = sum+float64(x[other]), n+1
				} else if x[other] > power || x[other] == power && other < cell {
					peak = false
				}
			}
		}
		if float64(power) > sum*(math.Pow(b.FalseAlarm, -1/n)-1) && (peak || !b.Peaks) {
			cells, noise = append(cells, cell), append(noise, sum/n)
		}
	}
	return cells, noise
}

func TestCFARFindsWhatItsDefinitionDoes(t *testing.T) {
	for i, b := range []frames.CFAR{
		{Rows: 1, Guard: 2, Train: 200},
		{Rows: 1, Guard: 5, Train: 290, Wrap: true},
		{Rows: 1, Train: 400},
		{Rows: 1, Guard: 1, Train: 13, Wrap: true},
		{Rows: 18, Train: 1, GuardRows: 2, TrainRows: 11},
		{Rows: 9, Guard: 1, Train: 1, TrainRows: 3, Wrap: true, WrapRows: true},
		{Rows: 9, Guard: 1, Train: 3, GuardRows: 1, TrainRows: 2, Peaks: true},
		{Rows: 3, Guard: 3, Train: 45, GuardRows: 1, Wrap: true, WrapRows: true, Peaks: true},
	} {
		length := 150
		b.FalseAlarm = 0.02
		if b.Train > 256 { // most rows then have one detection or none, which a look at the whole row must tell
			length, b.FalseAlarm = 650, 0.002
		}
		x := noisePowers(18*length, 1)
		x[200], x[201], x[449], x[2000] = 1e12, 1e12, 500, 1e30 // a sum that subtracts would not recover from these
		cells, noise := byDefinition(b, x, length)
		for _, device := range places(t) {
			var gotCells []int
			for j, d := range detect(t, device, b, x, length) {
				gotCells = append(gotCells, int(d["frame"].(uint64))*length+int(d["element"].(uint64)))
				if j < len(noise) && math.Abs(d["noise"].(float64)/noise[j]-1) > 1e-5 {
					t.Fatalf("case %d on %s: %v should have the noise %g", i, device, d, noise[j])
				}
			}
			if !slices.Equal(gotCells, cells) || len(cells) < 10 {
				t.Errorf("case %d on %s: got %v, want %v", i, device, gotCells, cells)
			}
		}
	}
}

func TestCFARUnderOclgrind(t *testing.T) { oclgrind.Rerun(t, "TestCFARFinds|TestStreamsJoin") }

// Each place in a small map has its own number of training cells.
func TestFalseAlarmRateHoldsInEveryCell(t *testing.T) {
	const rows, length, maps, rate = 5, 12, 10_000, 0.01
	for _, looks := range []int{1, 7} {
		for _, b := range []frames.CFAR{{Guard: 1, Train: 2}, {Guard: 1, Train: 5, TrainRows: 4}} {
			b.Rows, b.Looks, b.FalseAlarm = rows, float64(looks), rate
			var counts [rows * length]float64
			found := detect(t, "cpu", b, noisePowers(rows*length*maps, looks), length)
			for _, d := range found {
				counts[d["row"].(uint64)*length+d["element"].(uint64)]++
			}
			const want = maps * rate
			each := max(slices.Max(counts[:])-want, want-slices.Min(counts[:])) / math.Sqrt(want)
			all := math.Abs(float64(len(found))-want*rows*length) / math.Sqrt(want*rows*length)
			if each > 4 || all > 3.5 {
				t.Errorf("with %d looks and a train of %d, there are %d alarms: %v", looks, b.Train, len(found), counts)
			}
		}
	}
}

func TestMostKeepsTheStrongestOfEachMap(t *testing.T) {
	x := slices.Repeat([]float32{1}, 4*50)
	x[5], x[30], x[70], x[170] = 200, 100, 300, 100
	var got []string
	for _, d := range detect(t, "cpu", frames.CFAR{Rows: 2, Train: 8, FalseAlarm: 1e-6, Most: 2}, x, 50) {
		got = append(got, fmt.Sprintf("%v/%v/%v %.0f dB", d["map"], d["row"], d["element"], d["snr"]))
	}
	if want := []string{"0/0/5 23 dB", "0/1/20 25 dB", "1/1/20 20 dB"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
