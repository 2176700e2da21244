package collective_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/collective"
	"github.com/accel/accel/internal/collectivetest"
)

func open(t *testing.T, filter string) *accel.Handle {
	h, err := accel.Open(filter)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, h.Close()) })
	return h
}

func onCPU(t *testing.T, size int) (handles []*accel.Handle) {
	for range size {
		handles = append(handles, open(t, "cpu:0"))
	}
	return handles
}

func TestInOneProcess(t *testing.T) {
	for _, size := range []int{1, 2, 3, 5} {
		t.Run(fmt.Sprint(size, "Ranks"), func(t *testing.T) { collectivetest.RunLocal(t, onCPU(t, size)...) })
	}
}

// Memory of any other device takes the same way to MPI.
func TestInOneProcessWithEveryOtherDevice(t *testing.T) {
	for _, d := range accel.Devices() {
		if d.Backend != "cpu" {
			t.Run(d.String(), func(t *testing.T) {
				collectivetest.RunLocal(t, open(t, d.String()), open(t, "cpu:0"), open(t, d.String()))
			})
		}
	}
}

func TestLargeBuffersAreSharedAmongCores(t *testing.T) {
	const n = 3<<20 + 7
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	handles := onCPU(t, 2)
	groups, err := collective.Local(handles)
	require.NoError(t, err)
	counting := func(step int) []int32 {
		values := make([]int32, n)
		for i := range values {
			values[i] = int32(i * step)
		}
		return values
	}
	var ranks sync.WaitGroup
	for rank, g := range groups {
		src, err := accel.Upload(handles[rank], counting(rank+1))
		require.NoError(t, err)
		dst, err := accel.Alloc[int32](handles[rank], n)
		require.NoError(t, err)
		ranks.Go(func() {
			holds := func(step int) {
				got, err := dst.Download()
				assert.NoError(t, err)
				assert.True(t, slices.Equal(counting(step), got))
			}
			assert.NoError(t, collective.AllReduce(t.Context(), g, collective.Sum, dst, src))
			holds(3)
			assert.NoError(t, collective.Exchange(t.Context(), g, dst, 1-rank, src, 1-rank))
			holds(2 - rank)
		})
	}
	ranks.Wait()
}

type call = func(ctx context.Context, g *collective.Group, data accel.Buffer[int32]) error

func allReduce(op collective.Op, n int) call {
	return func(ctx context.Context, g *collective.Group, data accel.Buffer[int32]) error {
		return collective.AllReduce(ctx, g, op, data.Slice(0, n), data.Slice(0, n))
	}
}

func TestEveryLocalRankLearnsOfAFailure(t *testing.T) {
	sum := allReduce(collective.Sum, 4)
	receive := func(ctx context.Context, g *collective.Group, data accel.Buffer[int32]) error {
		return collective.Receive(ctx, g, data, 1)
	}
	send := func(ctx context.Context, g *collective.Group, data accel.Buffer[int32]) error {
		return collective.Send(ctx, g, data, 1-g.Rank())
	}
	leave := func(_ context.Context, g *collective.Group, _ accel.Buffer[int32]) error { return g.Close() }
	for name, c := range map[string]struct {
		first, second call
		words         string
	}{
		"Lengths":          {sum, allReduce(collective.Sum, 3), "3 × int32"},
		"Operations":       {sum, allReduce(collective.Max, 4), "max"},
		"ALeaver":          {sum, leave, "rank 1 has left"},
		"ASenderWhoLeaves": {receive, leave, "rank 1 has left"},
		"AShortMessage": {receive, func(ctx context.Context, g *collective.Group, data accel.Buffer[int32]) error {
			return collective.Send(ctx, g, data.Slice(0, 1), 0)
		}, "sent 4 bytes"},
		"ACancelledRank": {sum, func(ctx context.Context, g *collective.Group, data accel.Buffer[int32]) error {
			ctx, cancel := context.WithCancel(ctx)
			cancel()
			return sum(ctx, g, data)
		}, "rank 1 has given up"},
		"TwoSenders":         {send, send, "every rank is waiting for another"},
		"ASendAmidAllReduce": {sum, send, "every rank is waiting for another"},
	} {
		t.Run(name, func(t *testing.T) {
			handles := onCPU(t, 2)
			groups, err := collective.Local(handles)
			require.NoError(t, err)
			var errs [2]error
			var ranks sync.WaitGroup
			for rank, call := range []call{c.first, c.second} {
				data, err := accel.Alloc[int32](handles[rank], 4)
				require.NoError(t, err)
				ranks.Go(func() { errs[rank] = call(t.Context(), groups[rank], data) })
			}
			ranks.Wait()
			assert.ErrorIs(t, errs[0], accel.ErrGroupBroken)
			assert.ErrorContains(t, errs[0], c.words)
			assert.ErrorIs(t, groups[0].Close(), accel.ErrGroupBroken)
			assert.Equal(t, accel.StatusOf(errs[1]), accel.StatusOf(groups[1].Close()))
		})
	}
}

func TestALocalRanksTimeoutBreaksTheGroupForAll(t *testing.T) {
	groups, err := collective.Local(onCPU(t, 2))
	require.NoError(t, err)
	require.NoError(t, groups[1].SetTimeout(time.Millisecond))
	assert.ErrorIs(t, groups[1].Barrier(t.Context()), context.DeadlineExceeded)
	assert.ErrorContains(t, groups[0].Barrier(t.Context()), "rank 1 has given up")
	for _, g := range groups {
		assert.ErrorIs(t, g.Close(), accel.ErrGroupBroken)
	}
}

func TestWhatAFailedCollectiveWasToWriteIsNotPassedOn(t *testing.T) {
	handles := onCPU(t, 2)
	data, err := accel.Alloc[int32](handles[0], 4)
	require.NoError(t, err)
	fresh, err := accel.Upload(handles[0], []int32{1, 2, 3, 4})
	require.NoError(t, err)
	// The first of the ranks sums, and any other leaves.
	sum := func(ranks int, dst, src accel.Buffer[int32]) error {
		groups, err := collective.Local(handles[:ranks])
		require.NoError(t, err)
		defer groups[0].Close()
		for _, g := range groups[1:] {
			require.NoError(t, g.Close())
		}
		return collective.AllReduce(t.Context(), groups[0], collective.Sum, dst, src)
	}
	require.ErrorIs(t, sum(2, data, fresh), accel.ErrGroupBroken)
	assert.ErrorIs(t, second(data.Download()), accel.ErrGroupBroken)
	assert.ErrorContains(t, sum(1, data, data), "src holds the result of work that failed")

	require.NoError(t, sum(1, data, fresh))
	values, err := data.Download()
	require.NoError(t, err)
	assert.Equal(t, []int32{1, 2, 3, 4}, values)
}

func TestAGroupEndsWithItsHandle(t *testing.T) {
	for name, end := range map[string]func(*accel.Handle, *collective.Group) error{
		"Group":  func(_ *accel.Handle, g *collective.Group) error { return g.Close() },
		"Handle": func(h *accel.Handle, _ *collective.Group) error { return h.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			h := open(t, "cpu:0")
			groups, err := collective.Local([]*accel.Handle{h})
			require.NoError(t, err)
			require.NoError(t, end(h, groups[0]))
			assert.ErrorIs(t, groups[0].Barrier(t.Context()), accel.ErrClosed)
			assert.ErrorIs(t, collective.Broadcast(t.Context(), groups[0], accel.Buffer[byte]{}, 0), accel.ErrClosed)
			groups[0].Abort()
			assert.NoError(t, groups[0].Close())
			assert.NoError(t, groups[0].Close())
		})
	}
}
