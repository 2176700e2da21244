package splitgemm

import "github.com/accel/accel/kernel"

// Errors are root mean squares, for an element whose lines are a and b.
const (
	// splitError·√(‖a‖² + 2‖b‖²) is what rounding restA, restB and B to float16 costs, in the lines' units.
	splitError = 5.6e-5
	// sizeError·|a|·|b| is what plain float32 costs if the terms have random signs. One sign costs more.
	sizeError = 0.47 * 0x1p-24
	// normError·‖a‖·‖b‖ is a little less than that, for lines that are unrelated.
	normError = 0.25 * 0x1p-24
	// Below this ‖a‖·‖b‖, no order of summing overflows.
	safeFromOverflow = 0x1p127 / (normUnit * normUnit)
)

// lossOf returns the squared error of splitting, over ‖a‖²·‖b‖².
func lossOf(a, b scale) float32 {
	if a.weight*b.weight > 0 {
		return splitError * splitError * (b.weight + 2*a.weight)
	}
	return 0 // the element is exactly zero
}

// screen finds the tiles whose sums may overflow, and those that are worth splitting: whose elements
// are all finite, with an |a|·|b| that makes plain arithmetic the less accurate. That is sample times their size.
//
//accel:kernel group=16x16 fuse name=launchScreen
func screen(t kernel.Thread, r results, sample float32, ofA, ofB []scale, sizes []singles, huge, hopeful []bool) {
	const doubt, overflow = 1, 2
	var found int32
	for n := range perSide / run {
		across := t.Group().X*(tileSide/run) + n*groupSide + t.Local().X
		ofCols := r.scalesOfRun(ofB, across)
		for i := range perSide {
			row := t.Group().Y*tileSide + i*groupSide + t.Local().Y
			a, size := scaleAt(ofA, row, r.rows), r.at(sizes, row, across)
			for j := range run {
				b, plain := ofCols[j], sizeError*sample*size[j]
				if !(lossOf(a, b) <= plain*plain*(a.weight*b.weight)) {
					found |= doubt
				}
				if !(a.norm*b.norm < safeFromOverflow) {
					found |= doubt
				}
				if a.norm*b.norm >= safeFromOverflow {
					found |= overflow
				}
			}
		}
	}
	if found = kernel.GroupReduce(t, found, func(x, y int32) int32 { return x | y }); t.Rank() == 0 {
		tile := t.Group().Y*r.tilesAcross + t.Group().X
		huge[tile], hopeful[tile] = found&overflow != 0, found == 0
	}
}

// Terms that cancel keep plain arithmetic's sums small, and so its errors. An element's survival is
// its square, over what terms of random signs would give. If the mean of that is s, the error may
// have shrunk to s times the usual: so it does when all the terms cancel but the last s of them.
const (
	fullSurvival = 256              // it is counted in whole numbers, whose sum has no order
	mostSurvival = 4 * fullSurvival // so that a few large elements hide no others
	// A line that has less in a tile cancels, however its neighbours fare. Chance does not go so low.
	leastSurvival = fullSurvival / 4
)

// evidence is the sum of what some elements show.
type evidence struct {
	doubts, count, survival int32
	loss                    float32
}

func (e evidence) and(f evidence) evidence {
	return evidence{e.doubts + f.doubts, e.count + f.count, e.survival + f.survival, e.loss + f.loss}
}

func (e evidence) rejects() bool {
	count := float32(max(e.count, 1))
	plain := normError * min(float32(e.survival)/(count*fullSurvival), 1)
	return e.doubts > 0 || e.loss > count*plain*plain
}

// weigh takes one element, with its sum in the units of its lines.
func weigh(a, b scale, k, sum float32) (e evidence) {
	weight := a.weight * b.weight
	e.survival, e.loss = int32(min(fullSurvival*k*sum*sum*weight, mostSurvival)), lossOf(a, b)
	if weight > 0 {
		e.count = 1
	}
	return e
}

// judge rejects each tile whose sums show that plain arithmetic would do better, or that has none and is not huge.
//
//accel:kernel group=16x16 fuse name=launchJudge
func judge(t kernel.Thread, r results, k float32, ofA, ofB []scale, sums []singles, huge, hopeful, rejected []bool) {
	// What each thread finds of each of its lines, over leastSurvival: the rows, then the columns.
	surpluses := kernel.Shared[[2 * tileSide][groupSide + 1]int32](t)
	x, y := t.Local().X, t.Local().Y
	// A tile at the edge borrows lines from the one before, since a few elements show little.
	top := max(min(t.Group().Y*tileSide, r.rows-tileSide), 0)
	firstRun := max(min(t.Group().X*(tileSide/run), (r.cols+run-1)/run-tileSide/run), 0)

	tile := t.Group().Y*r.tilesAcross + t.Group().X
	isSplit := func(down, across int) bool { return hopeful[down*r.tilesAcross+across] }
	above, before := top/tileSide, firstRun/(tileSide/run)
	if !isSplit(above, before) || !isSplit(above, t.Group().X) || !isSplit(t.Group().Y, before) || !isSplit(t.Group().Y, t.Group().X) {
		if t.Rank() == 0 {
			rejected[tile] = !huge[tile]
		}
		return
	}

	var own evidence
	var surplusOfRows [perSide]int32
	for n := range perSide / run {
		across := firstRun + n*groupSide + x
		ofCols := r.scalesOfRun(ofB, across)
		var surplusOfCols [run]int32
		for i := range perSide {
			row := top + i*groupSide + y
			ofRow, sum := scaleAt(ofA, row, r.rows), r.at(sums, row, across)
			for j := range run {
				e := weigh(ofRow, ofCols[j], k, sum[j])
				surplus := e.survival - e.count*leastSurvival
				own, surplusOfRows[i], surplusOfCols[j] = own.and(e), surplusOfRows[i]+surplus, surplusOfCols[j]+surplus
			}
		}
		for j := range run {
			surpluses[tileSide+(n*run+j)*groupSide+x][y] = surplusOfCols[j]
		}
	}
	for i := range perSide {
		surpluses[i*groupSide+y][x] = surplusOfRows[i]
	}
	t.Barrier()
	var surplus int32
	for i := range groupSide {
		surplus += surpluses[t.Rank()][i]
	}
	if surplus < 0 {
		own.doubts++
	}
	all := kernel.GroupReduce(t, own, func(e, f evidence) evidence { return e.and(f) })
	if t.Rank() == 0 {
		rejected[tile] = all.rejects()
	}
}
