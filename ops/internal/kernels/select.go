package kernels

import (
	"math"
	"math/bits"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/ops/internal/formula"
	"github.com/accel/accel/ops/internal/task"
)

// podium has the steps of a selection's input and of its results.
type podium struct{ from, values, indices task.Steps }

func podiumOf(s *task.Selection) podium { return podium{s.X.Steps, s.Values.Steps, s.Indices.Steps} }

func award[T any](s podium, row, place int, col int64, x, values []T, indices []int64) {
	if len(values) > 0 {
		values[s.values.At(row, place)] = x[s.from.At(row, int(col))]
	}
	if len(indices) > 0 {
		indices[s.indices.At(row, place)] = col
	}
}

// A contender of up to four bytes has its column in the low half of its key, and so sorts as one number.
type contender[T any] struct {
	key int64
	col int32
}

func isNarrow[T any]() bool {
	var element T
	switch any(element).(type) {
	case float64, int64:
		return false
	default:
		return true
	}
}

func contenderOf[T any, A formula.Wide](value A, col int32) contender[T] {
	key := formula.Key(value)
	if !isNarrow[T]() {
		return contender[T]{key, col}
	}
	switch any(value).(type) { //nolint:gocritic // accel gen decides type switches
	case int64:
		key = max(key, math.MinInt32) << 32
	}
	return contender[T]{key: key&^math.MaxUint32 | int64(math.MaxInt32-col)}
}

// nobody comes after every contender.
func nobody[T any]() contender[T] {
	return contender[T]{math.MinInt64, formula.Choose[int32](isNarrow[T](), 0, math.MaxInt32)}
}

func (c contender[T]) column() int32 {
	return formula.Choose(isNarrow[T](), math.MaxInt32-int32(c.key), c.col)
}

func better[T any](a, b contender[T]) contender[T] { return formula.Choose(b.before(a), b, a) }

func (c contender[T]) before(other contender[T]) bool {
	return c.key > other.key || !isNarrow[T]() && c.key == other.key && c.col < other.col
}

// holding plans teams of at least so many lanes, up to a group, that each hold so many columns of a row.
func holding(x task.Array, cols, lanes int) (teams, formation) {
	f := formation{laneBits: uint8(min(log2Above(lanes), groupBits)), across: x.ColumnMajor()}
	f.grip = grip{roundDepth(task.Cover(cols, 1<<f.laneBits)), uint8(f.within().bits), x.Col == 1}
	return f.teams(x.Rows, cols, cols), f
}

// Select takes the way with the least work. Picking costs k for each element, sifting about k² for each
// row, and the tournament a sort.
func (m numbers[T, A]) Select(h *engine.Handle, s task.Selection) error {
	const mostPicked, shortRow, longRow = 32, 64, 2048
	switch k, cols := s.K, s.X.Cols; {
	case k <= mostPicked && cols <= min(max(shortRow, 8*k), 2*shortRow):
		return m.pick(h, s)
	case k > min(groupSize, cols)/2 || cols > math.MaxInt32-mostHeld:
		return m.playTournament(h, s)
	case cols <= max(longRow, 2*simt.Most*k):
		return m.sift(h, s, engine.View{}, 0)
	}
	return m.siftBlocks(h, s)
}

const mostHeld = groupSize * simt.Most

// siftBlocks cuts rows into blocks. Only the k with the best winners can hold any of the best k elements.
func (m numbers[T, A]) siftBlocks(h *engine.Handle, s task.Selection) error {
	const leastBits = 6
	blockBits := min(max(log2Above(s.X.Cols/s.K)/2, leastBits), bits.Len(uint(min(mostHeld, s.X.Cols/2)/s.K))-1)
	rows, count, wide := s.X.Rows, task.Cover(s.X.Cols, 1<<blockBits), task.Wide(s.X.Type)
	return task.WithScratch(h, task.Bytes(rows*count, wide.Size()), task.Bytes(rows*s.K, driver.Int64.Size()), func(winners, blocks engine.View) error {
		chosen := task.Selection{Fold: s.Fold, K: s.K, X: task.Dense(winners, wide, rows, count), Indices: task.Dense(blocks, driver.Int64, rows, s.K)}
		if err := m.Fold(h, task.Folding{Fold: s.Fold, Span: 1 << blockBits, X: s.X, Values: chosen.X}); err != nil {
			return err
		}
		if err := (numbers[A, A]{}).Select(h, chosen); err != nil {
			return err
		}
		return m.sift(h, s, blocks, uint8(blockBits))
	})
}
