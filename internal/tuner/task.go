package tuner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/owngemm"
)

// Task is the products that share one configuration.
type Task struct {
	owngemm.Types
	Class owngemm.Class
}

func (t Task) String() string { return fmt.Sprintf("%v to %v, %v", t.In, t.Out, t.Class) }

// Tasks returns every task, the most useful first.
func Tasks() (tasks []Task) {
	for _, types := range owngemm.Pairs() {
		for _, class := range owngemm.Classes() {
			tasks = append(tasks, Task{types, class})
		}
	}
	slices.SortStableFunc(tasks, func(a, b Task) int { return cmp.Compare(b.weight(), a.weight()) })
	return tasks
}

// weight is the task's share of the search: a guess at how much programs would gain from it.
func (t Task) weight() float64 {
	weight := 1.0
	switch {
	case t.In == driver.Float32:
		weight = 6
	case t.Out == driver.Float16:
		weight = 2
	case t.In == t.Out || t.In == driver.Int8:
		weight = 1.5
	}
	switch t.Class {
	case owngemm.Medium:
		return 2 * weight
	case owngemm.Large, owngemm.Skinny:
		return 1.5 * weight
	}
	return weight
}
