//go:build opencl || !(cpu || cuda || rocm || sycl || cnnl || ascend)

package opencl_test

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/internal/child"
)

// One thread runs it, so it means the same as mix however its arguments overlap.
const mixSource = `__kernel void k(__global const int *a, __global int *b, __global int *c, int n) {
	for (int i = 0; i < n; i++) { b[i] ^= a[i] >> 1; c[i] ^= b[i] >> 2; }
}`

func mix(a, b, c []int32) {
	for i := range a {
		b[i] ^= a[i] >> 1
		c[i] ^= b[i] >> 2
	}
}

func launchMix(k *accel.Kernel, h *accel.Handle, a, b, c accel.Buffer[int32]) error {
	return k.Launch(h, accel.Threads(1), a.ReadOnly(), b.Arg(), c.Arg(), accel.Value(int32(a.Len())))
}

func noise(random *rand.Rand, n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = random.Int32()
	}
	return values
}

// tangled reports whether two of the views overlap and start apart.
func tangled(at [3]int, n int) bool {
	apart := func(i, j int) bool { return at[i] == at[j] || max(at[i]-at[j], at[j]-at[i]) >= n }
	return !apart(0, 1) || !apart(0, 2) || !apart(1, 2)
}

func TestViewsOfOneAllocationBehaveAsPointers(t *testing.T) {
	onEachDevice(t, func(r rig) {
		k, random, step := r.kernel(r.compile(mixSource)), rand.New(rand.NewPCG(1, 2)), r.h.Device().Alignment/4
		for range 200 {
			want, n := noise(random, 6*step), 1+random.IntN(2*step)
			whole := r.upload(want...)
			var at [3]int
			for i := range at {
				at[i] = random.IntN(4)*step + random.IntN(2)*random.IntN(3)
			}
			err := launchMix(k, r.h, whole.Slice(at[0], at[0]+n), whole.Slice(at[1], at[1]+n), whole.Slice(at[2], at[2]+n))
			if errors.Is(err, accel.ErrUnsupported) {
				require.True(r, tangled(at, n), "%d elements from %v", n, at)
				require.NotContains(r, r.h.Device().Runtime, "Portable Computing Language", "it has shared virtual memory")
			} else {
				require.NoError(r, err)
				mix(want[at[0]:][:n], want[at[1]:], want[at[2]:])
			}
			require.Equal(r, want, r.download(whole), "%d elements from %v", n, at)
			require.NoError(r, whole.Free())
		}
	})
}

// Sub-buffers of successive launches overlap, and are released while their work is pending.
func TestOverlappingViewsInFlight(t *testing.T) {
	onEachDevice(t, func(r rig) {
		k := r.kernel(r.compile(`__kernel void k(__global const int *a, __global const int *b, __global int *c, int n) {
			for (int i = 0; i < n; i++) c[i] ^= (a[i] >> 1) ^ (b[i] >> 2);
		}`))
		random, step := rand.New(rand.NewPCG(3, 4)), r.h.Device().Alignment/4
		want := noise(random, 12*step)
		whole := r.upload(want...)
		for range 2000 {
			n, read, written := 1+random.IntN(2*step), 0, 6*step
			if random.IntN(2) == 0 {
				read, written = written, read
			}
			a, b, c := read+random.IntN(4)*step, read+random.IntN(4)*step, written+random.IntN(4)*step
			require.NoError(r, k.Launch(r.h, accel.Threads(1),
				whole.Slice(a, a+n).ReadOnly(), whole.Slice(b, b+n).ReadOnly(), whole.Slice(c, c+n).Arg(), accel.Value(int32(n))))
			for i := range n {
				want[c+i] ^= want[a+i]>>1 ^ want[b+i]>>2
			}
		}
		assert.Equal(r, want, r.download(whole))
	})
}

func TestALargeMisalignedView(t *testing.T) {
	onEachDevice(t, func(r rig) {
		const n = 2 << 20
		b := r.upload(make([]int32, n+2)...)
		k := r.kernel(r.compile(`__kernel void k(__global int *b, int last) { b[0]++; b[last]++; }`))
		for range 2 {
			require.NoError(r, k.Launch(r.h, accel.Threads(1), b.Slice(1, n+1).Arg(), accel.Value(int32(n-1))))
		}
		assert.Equal(r, []int32{0, 2, 0}, r.download(b.Slice(0, 3)))
		assert.Equal(r, []int32{0, 2, 0}, r.download(b.Slice(n-1, n+2)))
	})
}

func TestQueuesShareAKernel(t *testing.T) {
	onEachDevice(t, func(r rig) {
		k := r.kernel(r.compile(`__kernel void k(__global int *sum, int term) { *sum += term; }`))
		var group sync.WaitGroup
		for term := range int32(8) {
			h, err := r.h.Fork()
			require.NoError(r, err)
			sum := r.upload(0, 0).Slice(int(term%2), 2)
			group.Go(func() {
				defer h.Close()
				for range 200 {
					assert.NoError(r, k.Launch(h, accel.Threads(1), sum.Arg(), accel.Value(term)))
				}
				got, err := sum.Slice(0, 1).Download()
				assert.NoError(r, err)
				assert.Equal(r, []int32{200 * term}, got)
			})
		}
		group.Wait()
	})
}

func TestLaunchDoesNotAllocate(t *testing.T) {
	if child.Race() {
		t.Skip("the race detector allocates")
	}
	onEachDevice(t, func(r rig) {
		k, step := r.kernel(r.compile(mixSource)), r.h.Device().Alignment/4
		whole := r.upload(make([]int32, 2*step)...)
		plain, staged, aligned := whole.Slice(0, 1), whole.Slice(1, 2), whole.Slice(step, step+1)
		if strconv.IntSize == 32 {
			aligned = plain // clCreateSubBuffer has a 64-bit parameter, which takes reflection there
		}
		var err error
		assert.Zero(r, testing.AllocsPerRun(100, func() { err = launchMix(k, r.h, plain, staged, aligned) }))
		assert.NoError(r, err)
	})
}
