//go:build !unix

package cpugemm

import "testing"

// guarded has no guard pages to offer on this system.
func guarded[T Element](_ *testing.T, n int, _ bool) []T { return make([]T, n) }
