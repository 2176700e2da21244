//go:build !unix

package hostmem

import "errors"

const canMap = false

func mapPages(int) (mapping, bytes []byte, err error) { return nil, nil, errors.ErrUnsupported }

func unmapPages([]byte) error { return errors.ErrUnsupported }
