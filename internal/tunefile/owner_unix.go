//go:build unix

package tunefile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives file old's group and owner, as far as the user may: a run under sudo must not
// take the file from its owner.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(-1, int(stat.Gid))
		_ = file.Chown(int(stat.Uid), -1)
	}
}
