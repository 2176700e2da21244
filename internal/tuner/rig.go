package tuner

import (
	"time"

	"github.com/accel/accel"
	"github.com/accel/accel/internal/owngemm"
	"github.com/accel/accel/internal/stopwatch"
)

// A rig tries configurations on one task.
type rig interface {
	// check compiles a configuration and compares its results with the reference's.
	check(owngemm.Config) error
	// rate measures a configuration that has passed check once, in operations per second.
	rate(owngemm.Config) (float64, error)
	close()
}

// edgeShapes leave part of a tile over on every side, and of a step along k, in every layout.
var edgeShapes = []shape{
	{m: 1, n: 1, k: 1},
	{m: 5, n: 7, k: 0, awkward: true},
	{m: 3, n: 301, k: 517, transB: true, awkward: true},
	{m: 299, n: 2, k: 263, awkward: true},
	{m: 67, n: 35, k: 19, transA: true, transB: true, awkward: true},
	{m: 131, n: 263, k: 67, transA: true, awkward: true},
	{m: 263, n: 131, k: 75},
}

const (
	// batchLength hides the cost of waiting for the device.
	batchLength = 10 * time.Millisecond
	// longestRun is the most that a product should take, where its class has a smaller shape.
	longestRun = 50 * time.Millisecond
)

type deviceRig struct {
	h, reference *accel.Handle
	task         Task
	edges        []*problem
	// timed has B plain and transposed: one configuration serves both, and may suit only one.
	timed  []*problem
	counts map[owngemm.Config]int // of runs in a batch
}

func newDeviceRig(h, reference *accel.Handle, task Task) (rig, error) {
	r := &deviceRig{h: h, reference: reference, task: task, counts: map[owngemm.Config]int{}}
	var err error
	if r.edges, err = r.problems(edgeShapes...); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *deviceRig) problems(shapes ...shape) (list []*problem, err error) {
	for _, s := range shapes {
		p, err := newProblem(r.h, r.reference, r.task.Types, s)
		if err != nil {
			freeAll(list)
			return nil, err
		}
		list = append(list, p)
	}
	return list, nil
}

func freeAll(problems []*problem) {
	for _, p := range problems {
		p.free()
	}
}

func (r *deviceRig) close() {
	freeAll(r.edges)
	freeAll(r.timed)
}

// shapesOf returns a class's typical shape and then ever smaller ones, for slow or small devices.
func shapesOf(class owngemm.Class) []shape {
	const leastSide = 512
	var s shape
	s.m, s.n, s.k = class.Shape()
	shapes := []shape{s}
	for shrunk := true; shrunk; {
		shrunk = false
		for _, side := range []*int{&s.m, &s.n, &s.k} {
			if *side /= 2; *side >= leastSide && owngemm.ClassOf(s.m, s.n, s.k) == class {
				shapes, shrunk = append(shapes, s), true
			} else {
				s = shapes[len(shapes)-1]
			}
		}
	}
	return shapes
}

// chooseTimed takes the largest shape that fits the device and that c would finish quickly.
func (r *deviceRig) chooseTimed(c owngemm.Config) error {
	shapes := shapesOf(r.task.Class)
	smallest := shapes[len(shapes)-1]
	if err := r.setTimed(smallest); err != nil || len(shapes) == 1 {
		return err
	}
	if err := checkAll(r.timed, c); err != nil { // a first run may compile, or fault pages in
		return err
	}
	rate, err := r.rate(c)
	if err != nil {
		return err
	}
	clear(r.counts)
	for _, s := range shapes[:len(shapes)-1] {
		size := int64((s.m+s.n)*s.k*r.task.In.Size() + s.m*s.n*r.task.Out.Size())
		if s.operations()/rate <= longestRun.Seconds() && size <= r.h.Device().Memory/16 {
			return r.setTimed(s)
		}
	}
	return nil
}

func (r *deviceRig) setTimed(s shape) (err error) {
	freeAll(r.timed)
	transposed := s
	transposed.transB = true
	r.timed, err = r.problems(s, transposed)
	return err
}

func checkAll(problems []*problem, c owngemm.Config) error {
	for _, p := range problems {
		if err := p.check(func() error { return p.run(c) }); err != nil {
			return err
		}
	}
	return nil
}

func (r *deviceRig) check(c owngemm.Config) error {
	if err := checkAll(r.edges, c); err != nil {
		return err
	}
	if r.timed == nil {
		if err := r.chooseTimed(c); err != nil {
			return err
		}
	}
	return checkAll(r.timed, c)
}

func (r *deviceRig) rate(c owngemm.Config) (float64, error) {
	work := func() error {
		for _, p := range r.timed {
			if err := p.run(c); err != nil {
				return err
			}
		}
		return nil
	}
	count := max(r.counts[c], 1)
	each, err := stopwatch.Batch(r.h, count, work)
	if err != nil {
		return 0, err
	}
	// A batch that was far too short measured mostly the wait.
	if r.counts[c] = stopwatch.Count(batchLength, each); r.counts[c] > 2*count {
		return r.rate(c)
	}
	return float64(len(r.timed)) * r.timed[0].operations() / each.Seconds(), nil
}
