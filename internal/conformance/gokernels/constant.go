package gokernels

import (
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/kernel"
)

// Comb has gaps between its fields, and more than one word.
type Comb struct {
	Teeth simt.Few
	Step  int
	Scale int8
}

// CombGo sums the elements under a comb that starts at each thread.
//
//accel:kernel name=Combed constant=comb
func CombGo(t kernel.Thread, count uint32, comb Comb, x, sums []int32) {
	var sum int32
	simt.Each(x, t.X(), comb.Step, count, comb.Teeth, func(_ simt.Few, element *int32) { sum += *element })
	sums[t.X()] = sum * int32(comb.Scale)
}
