package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"github.com/accel/accel"
)

const (
	firstTransfer = 1 << 20
	lastTransfer  = 256 << 20 // well beyond any cache
)

func (b *bench) transfers(w io.Writer, h *accel.Handle) error {
	size, err := chooseTransferSize(h, b.duration/10)
	if err != nil {
		return err
	}
	sent, received := randomBytes(size), make([]byte, size)
	first, errFirst := accel.AllocUnzeroed[byte](h, size)
	defer first.Free()
	second, errSecond := accel.AllocUnzeroed[byte](h, size)
	defer second.Free()
	third, errThird := accel.AllocUnzeroed[byte](h, size)
	defer third.Free()
	pinned, errPinned := accel.AllocHost[byte](h, size)
	defer pinned.Free()
	if err := cmp.Or(errFirst, errSecond, errThird, errPinned); err != nil {
		return err
	}

	// Each step moves what the one before it wrote, so one comparison at the end checks them all.
	steps := []struct {
		name string
		move func() error
	}{
		{"host to device", func() error { return first.CopyFrom(sent) }},
		{"device to pinned", func() error { return accel.CopyToHost(h, pinned, first) }},
		{"pinned to device", func() error { return accel.CopyToDevice(h, second, pinned) }},
		{"device to device", func() error { return accel.Copy(h, third, second) }},
		{"device to host", func() error { return third.CopyTo(received) }},
	}
	fmt.Fprintf(w, "\n"+rowFormat, "TRANSFER", "SIZE", "TIME", " RATE")
	for _, step := range steps {
		each, err := medianTime(h, b.duration, step.move)
		if err != nil {
			return err
		}
		printRow(w, step.name, formatBytes(int64(size)), each, float64(size), "B")
	}
	if !bytes.Equal(sent, received) {
		return errors.New("the bytes that came back from the device differ from those sent")
	}
	return nil
}

func chooseTransferSize(h *accel.Handle, quick time.Duration) (int, error) {
	last := int(min(lastTransfer, h.Device().Memory/16))
	return growWhileQuick(firstTransfer, last, quick, func(size int) (time.Duration, error) {
		buffer, err := accel.AllocUnzeroed[byte](h, size)
		if err != nil {
			return 0, err
		}
		defer buffer.Free()
		data := randomBytes(size)
		return warmTime(h, func() error { return buffer.CopyFrom(data) })
	})
}

// randomBytes repeats a random run of prime length, which is quicker than drawing every byte.
func randomBytes(size int) []byte {
	run := make([]byte, 65521)
	for i := range run {
		run[i] = byte(rand.Uint32())
	}
	return bytes.Repeat(run, size/len(run)+1)[:size]
}
