// Package kernels does the work of package ops with Go kernels. There are few, since each costs
// a compilation: the operation, the layout and the division of the work are all arguments. A large launch
// has those compiled in, as a form that many shapes share.
package kernels

//go:generate go run github.com/accel/accel/internal/translate/gen

import (
	"github.com/x448/float16"

	"github.com/accel/accel"
	"github.com/accel/accel/bfloat16"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/ops/internal/formula"
	"github.com/accel/accel/ops/internal/task"
)

// Machine returns the kernels whose input has the type t.
func Machine(t driver.ElementType) task.Machine { return machines[t] }

var machines = map[driver.ElementType]task.Machine{
	driver.Float16:  floats[float16.Float16, float32]{},
	driver.BFloat16: floats[bfloat16.BFloat16, float32]{},
	driver.Float32:  floats[float32, float32]{},
	driver.Float64:  floats[float64, float64]{},
	driver.Int8:     numbers[int8, int64]{},
	driver.Uint8:    numbers[uint8, int64]{},
	driver.Int32:    numbers[int32, int64]{},
	driver.Int64:    numbers[int64, int64]{},
}

type element interface {
	float16.Float16 | bfloat16.BFloat16 | float32 | float64 | int8 | uint8 | int32 | int64
}

// numbers launches the kernels that store a T, and compute in A.
type numbers[T element, A formula.Wide] struct{ task.FloatsOnly }

// floats adds the kernels that integers lack.
type floats[T element, A formula.Real] struct{ numbers[T, A] }

// gridOf returns whole groups, since a grid with part of one would cost another compilation.
func gridOf(threads int) accel.Grid { return accel.Groups(task.Cover(threads, groupSize)) }

func handle(h *engine.Handle) *accel.Handle { return (*accel.Handle)(h) }

func buffer[T any](v engine.View) accel.Buffer[T] { return accel.Buffer[T](engine.Typed[T](v)) }
