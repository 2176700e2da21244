package engine

import (
	"context"
	"errors"
	"io"

	"github.com/accel/accel/driver"
)

// streamChunk bounds the host memory that a streamed transfer holds.
const streamChunk = 4 << 20

// staged calls f for each chunk of v, with host memory of the chunk's size.
func (v View) staged(u use, f func(offset int, part View, staging []byte) error) error {
	// Refuse before any input is consumed.
	if err := v.onHost(context.Background(), u, func() error { return nil }); err != nil {
		return err
	}
	staging := make([]byte, min(v.size, streamChunk))
	return v.inChunks(streamChunk, func(offset int, part View) error { return f(offset, part, staging[:part.size]) })
}

// FillFrom reads exactly v's size from r.
func (v View) FillFrom(r io.Reader) error {
	if r == nil {
		return driver.ArgErrorf("r", "it must not be nil")
	}
	return v.staged(v.writing("buffer"), func(offset int, part View, staging []byte) error {
		n, readErr := io.ReadFull(r, staging)
		if err := part.Sub(0, n).Write(staging[:n]); err != nil {
			return err
		}
		if errors.Is(readErr, io.EOF) || errors.Is(readErr, io.ErrUnexpectedEOF) {
			short := driver.ArgErrorf("r", "it ended after %d of %d bytes", offset+n, v.size)
			if short.Err = readErr; readErr == io.EOF { // a wrapped one is the reader's own
				short.Err = io.ErrUnexpectedEOF
			}
			return short
		}
		return readErr
	})
}

// WriteTo writes all of v to w.
func (v View) WriteTo(w io.Writer) (written int64, err error) {
	if w == nil {
		return 0, driver.ArgErrorf("w", "it must not be nil")
	}
	err = v.staged(v.reading("buffer"), func(_ int, part View, staging []byte) error {
		if err := part.Read(context.Background(), staging); err != nil {
			return err
		}
		n, err := w.Write(staging)
		if written += int64(n); err == nil && n < len(staging) {
			return io.ErrShortWrite
		}
		return err
	})
	return written, err
}

// copyThroughHost copies between devices.
func copyThroughHost(dst, src View) error {
	if err := dst.onHost(context.Background(), dst.writing("dst"), func() error { return nil }); err != nil {
		return err
	}
	return src.staged(src.reading("src"), func(offset int, part View, staging []byte) error {
		if err := part.Read(context.Background(), staging); err != nil {
			return err
		}
		return dst.Sub(offset, part.size).Write(staging)
	})
}
