package selftest

import (
	"context"
	"fmt"
	"slices"

	"github.com/accel/accel"
)

// patternLength is odd, so that a copy's tail is exercised as well as its bulk.
const patternLength = 4099

// memoryCheck is given a buffer that holds pattern, and may change both.
type memoryCheck func(h *accel.Handle, buffer accel.Buffer[uint32], pattern []uint32) error

func withPattern(h *accel.Handle, check memoryCheck) error {
	pattern := make([]uint32, patternLength)
	for i := range pattern {
		pattern[i] = uint32(i+1) * 0x9e3779b1 // all different, and none zero
	}
	buffer, err := accel.Upload(h, pattern)
	if err != nil {
		return err
	}
	defer buffer.Free()
	return check(h, buffer, pattern)
}

func checkTransfers(_ *accel.Handle, buffer accel.Buffer[uint32], pattern []uint32) error {
	part := pattern[3:1000]
	slices.Reverse(part)
	if err := buffer.Slice(3, 1000).CopyFrom(part); err != nil {
		return err
	}
	return expect(buffer, pattern)
}

func checkPinnedTransfers(h *accel.Handle, buffer accel.Buffer[uint32], pattern []uint32) error {
	pinned, err := accel.AllocHost[uint32](h, len(pattern))
	if err != nil {
		return err
	}
	defer pinned.Free()
	if err := accel.CopyToHost(h, pinned, buffer); err != nil {
		return err
	}
	if err := pinned.Access(context.Background(), func(host []uint32) error { slices.Reverse(host); return nil }); err != nil {
		return err
	}
	if err := accel.CopyToDevice(h, buffer, pinned); err != nil {
		return err
	}
	slices.Reverse(pattern)
	return expect(buffer, pattern)
}

func checkZeroing(h *accel.Handle, dirty accel.Buffer[uint32], pattern []uint32) error {
	// The pool hands the same memory out again.
	if err := dirty.Free(); err != nil {
		return err
	}
	reused, err := accel.Alloc[uint32](h, len(pattern))
	if err != nil {
		return err
	}
	defer reused.Free()
	clear(pattern)
	return expect(reused, pattern)
}

func checkCopies(h *accel.Handle, buffer accel.Buffer[uint32], pattern []uint32) error {
	if err := moveAndFill(h, buffer); err != nil {
		return err
	}
	moveAndFillOnHost(pattern)
	return expect(buffer, pattern)
}

func checkReplay(h *accel.Handle, buffer accel.Buffer[uint32], pattern []uint32) error {
	graph, err := h.Record(func(rec *accel.Handle) error { return moveAndFill(rec, buffer) })
	if err != nil {
		return err
	}
	defer graph.Close()
	if err := expect(buffer, pattern); err != nil {
		return fmt.Errorf("before any replay: %w", err)
	}
	for range 2 {
		if err := graph.Replay(h); err != nil {
			return err
		}
		moveAndFillOnHost(pattern)
		if err := expect(buffer, pattern); err != nil {
			return err
		}
	}
	return nil
}

// moveAndFill leaves different contents if its steps change places, or if it runs a second time.
func moveAndFill(h *accel.Handle, buffer accel.Buffer[uint32]) error {
	if err := accel.Copy(h, buffer.Slice(2001, 4000), buffer.Slice(1, 2000)); err != nil {
		return err
	}
	return accel.Memset(h, buffer.Slice(5, 1000), 0xa5)
}

func moveAndFillOnHost(pattern []uint32) {
	copy(pattern[2001:4000], pattern[1:2000])
	for i := 5; i < 1000; i++ {
		pattern[i] = 0xa5a5a5a5
	}
}

func expect(buffer accel.Buffer[uint32], want []uint32) error {
	got, err := buffer.Download()
	if err != nil {
		return err
	}
	for i := range want {
		if got[i] != want[i] {
			return fmt.Errorf("element %d is %#x, and should be %#x", i, got[i], want[i])
		}
	}
	return nil
}
