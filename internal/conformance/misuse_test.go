package conformance

import (
	"context"
	"math"
	"strings"

	"github.com/stretchr/testify/assert"

	"github.com/accel/accel"
)

var misuseCases = []testCase{
	{"UseAfterFree", testUseAfterFree},
	{"UseAfterClose", testUseAfterClose},
	{"BadSizesAndTypes", testBadSizes},
	{"BadBounds", testBadBounds},
	{"NilAndZeroValues", testNilAndZero},
}

func testLastHandle(s *suite) {
	b, fork := upload[int32](s, 1, 2, 3), s.fork()
	event, err := s.h.Mark()
	s.ok(err)
	s.ok(s.h.Close())
	assert.Equal(s, []int32{1, 2, 3}, download(s, b), "a buffer outlives the handle that made it")

	s.ok(accel.Memset(fork, b, 0)) // still pending when the device closes
	s.ok(fork.Close())
	s.refused(second(b.Download()), accel.ErrClosed, "")
	s.refused(event.Wait(s.Context()), accel.ErrClosed, "")
	s.ok(b.Free())
	s.ok(event.Close())

	s.h = s.open()
	s.refused(accel.Memset(s.h, b, 0), accel.ErrClosed, "dst")
	assert.Equal(s, []int32{4}, download(s, upload[int32](s, 4)))
}

func testUseAfterFree(s *suite) {
	b := upload[int32](s, 1, 2, 3)
	view := b.Slice(0, 3)
	s.refused(view.Free(), accel.ErrInvalidArgument, "buffer")
	s.ok(b.Free())
	successor := upload[int32](s, 4, 5, 6) // in the same block, if the pool works
	s.ok(b.Free())

	for _, stale := range []accel.Buffer[int32]{b, view} {
		input := strings.NewReader("twelve bytes")
		s.refused(stale.CopyFrom([]int32{7, 8, 9}), accel.ErrClosed, "buffer")
		s.refused(second(stale.Download()), accel.ErrClosed, "buffer")
		s.refused(stale.FillFrom(input), accel.ErrClosed, "buffer")
		s.refused(accel.Memset(s.h, stale, 1), accel.ErrClosed, "dst")
		s.refused(accel.Copy(s.h, successor, stale), accel.ErrClosed, "src")
		assert.Equal(s, 12, input.Len(), "input was consumed and lost")
	}
	assert.Equal(s, []int32{4, 5, 6}, download(s, successor))
}

func testUseAfterClose(s *suite) {
	b, closed := upload[int32](s, 1), s.fork()
	s.ok(closed.Close())
	s.ok(closed.Close())
	s.refused(second(accel.Alloc[int32](closed, 1)), accel.ErrClosed, "")
	s.refused(second(accel.Alloc[int32](closed, 0)), accel.ErrClosed, "")
	s.refused(second(closed.Fork()), accel.ErrClosed, "")
	s.refused(second(closed.Mark()), accel.ErrClosed, "")
	s.refused(second(closed.Record(func(*accel.Handle) error { return nil })), accel.ErrClosed, "")
	s.refused(closed.Sync(s.Context()), accel.ErrClosed, "")
	s.refused(accel.Memset(closed, b, 0), accel.ErrClosed, "")
	assert.Equal(s, []int32{1}, download(s, b))
}

func testBadSizes(s *suite) {
	s.refused(second(accel.Alloc[float32](s.h, -1)), accel.ErrInvalidArgument, "n")
	s.refused(second(accel.Alloc[float64](s.h, math.MaxInt/4)), accel.ErrInvalidArgument, "n")
	s.refused(second(accel.Alloc[*int](s.h, 1)), accel.ErrInvalidArgument, "T")
	s.refused(second(accel.Alloc[struct{}](s.h, 1)), accel.ErrInvalidArgument, "T")
	s.refused(second(accel.Upload(s.h, []struct{ Names [2]string }{{}})), accel.ErrInvalidArgument, "T")

	b, short := upload[int32](s, 1, 2, 3), []int32{7, 8}
	s.refused(b.CopyFrom(short), accel.ErrInvalidArgument, "src")
	s.refused(b.CopyTo(short), accel.ErrInvalidArgument, "dst")
	s.refused(accel.Copy(s.h, b, upload(s, short...)), accel.ErrInvalidArgument, "dst")
	s.refused(accel.Copy(s.h, b.Slice(1, 3), b.Slice(0, 2)), accel.ErrInvalidArgument, "dst")
	s.ok(accel.Copy(s.h, b, b))
	assert.Equal(s, []int32{7, 8}, short)
	assert.Equal(s, []int32{1, 2, 3}, download(s, b))
}

func testBadBounds(s *suite) {
	b := upload[int32](s, 1, 2, 3)
	for _, bad := range []accel.Buffer[int32]{b.Slice(-1, 2), b.Slice(2, 1), b.Slice(0, 4), b.Slice(0, 2).Slice(0, 3), b.Slice(0, math.MaxInt).Slice(0, 0)} {
		assert.ErrorContains(s, second(bad.Download()), "Slice(")
		s.refused(bad.CopyFrom(nil), accel.ErrInvalidArgument, "buffer")
		s.refused(accel.Memset(s.h, bad, 0), accel.ErrInvalidArgument, "dst")
		s.refused(accel.Copy(s.h, b, bad), accel.ErrInvalidArgument, "src")
	}
	assert.Equal(s, []int32{1, 2, 3}, download(s, b))
}

func testNilAndZero(s *suite) {
	b := upload[int32](s, 1)
	for _, h := range []*accel.Handle{nil, {}} {
		s.refused(second(accel.Alloc[int32](h, 1)), accel.ErrInvalidArgument, "h")
		s.refused(second(accel.Compile(h, accel.Source{})), accel.ErrInvalidArgument, "h")
		s.refused(second(h.Fork()), accel.ErrInvalidArgument, "h")
		s.refused(h.Sync(s.Context()), accel.ErrInvalidArgument, "h")
		s.refused(accel.Copy(h, b, b), accel.ErrInvalidArgument, "h")
		assert.Zero(s, h.Device())
		assert.Zero(s, h.MemoryStats())
		s.ok(h.Close())
	}
	var (
		noContext context.Context
		event     *accel.Event
		graph     *accel.Graph
		program   *accel.Program
		kernel    *accel.Kernel
	)
	s.refused(s.h.Sync(noContext), accel.ErrInvalidArgument, "ctx")
	s.refused(b.CopyToContext(noContext, []int32{0}), accel.ErrInvalidArgument, "ctx")
	s.refused(b.FillFrom(nil), accel.ErrInvalidArgument, "r")
	s.refused(second(s.h.Record(nil)), accel.ErrInvalidArgument, "f")
	s.refused(s.h.Await(event), accel.ErrInvalidArgument, "event")
	s.refused(event.Wait(s.Context()), accel.ErrInvalidArgument, "event")
	s.refused(graph.Replay(s.h), accel.ErrInvalidArgument, "graph")
	s.refused(second(program.Kernel("k")), accel.ErrInvalidArgument, "program")
	s.refused(kernel.Launch(s.h, accel.Threads(1)), accel.ErrInvalidArgument, "kernel")
	for _, err := range []error{event.Close(), graph.Close(), program.Close()} {
		s.ok(err)
	}
}
