//go:build !unix

package tunefile

import (
	"io/fs"
	"os"
)

func keepOwner(*os.File, fs.FileInfo) {}
