//go:build !unix

package codecache

import "io/fs"

// private relies on the access list that Windows gives a user's cache folder, which mode bits
// do not show.
func private(fs.FileInfo) bool { return true }
