// Similar finds the most alike pairs among the text files of a folder.
//
//	go run ./examples/similar [flags] [folder]
//
// Each file becomes a row of hashed TF-IDF word weights, and the product A·Aᵀ compares every file
// with every other. The rows are int8, so the product is exact and every device prints the same
// pairs in the same order. With no folder it reads Go's own source tree.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/accel/accel"
)

type options struct {
	folder, device string
	top            int
	below          float64
}

func main() {
	var o options
	flag.StringVar(&o.device, "device", "", "`filter` such as cpu, gpu or cuda:gpu:1 (default $ACCEL_DEVICE, or the best)")
	flag.IntVar(&o.top, "top", 20, "how many `pairs` to print")
	flag.Float64Var(&o.below, "below", math.Inf(1), "print only pairs under this `score`; 1 leaves out exact copies")
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, "Usage: similar [flags] [folder]\n\n",
			"Print the most alike pairs of text files in the folder (default: Go's source\n",
			"tree), each with a score from 0 to 1. Links and hidden folders are skipped.\n\n")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() > 1 || o.top < 1 || !(o.below > 0) {
		fmt.Fprint(os.Stderr, "similar: give at most one folder, after the flags; -top and -below must be positive\n\n")
		flag.Usage()
		os.Exit(2)
	}
	o.folder = flag.Arg(0)
	if err := run(o, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "similar:", err)
		os.Exit(1)
	}
}

func run(o options, stdout, stderr io.Writer) (err error) {
	if o.folder == "" {
		if o.folder, err = goSourceTree(); err != nil {
			return err
		}
	}
	last := time.Now()
	lap := func(format string, args ...any) {
		fmt.Fprintf(stderr, "%6.2fs  %s\n", time.Since(last).Seconds(), fmt.Sprintf(format, args...))
		last = time.Now()
	}

	h, err := accel.Open(o.device)
	if err != nil {
		return err
	}
	defer h.Close()
	lap("opened %s, %s", h.Device(), h.Device().Name)

	docs, skipped, err := readFolder(o.folder)
	if err != nil {
		return err
	}
	lap("read %d text files in %s", len(docs), o.folder)
	reportSkipped(stderr, skipped)
	if len(docs) < 2 {
		return fmt.Errorf("a pair needs two text files, and %s has %d", o.folder, len(docs))
	}

	v := vectorize(docs)
	lap("made a %d×%d matrix", len(docs), dimensions)

	pairs, err := mostAlike(h, v, o.top, o.below)
	if err != nil {
		return err
	}
	lap("compared %d pairs", int64(len(docs))*int64(len(docs)-1)/2)

	out := bufio.NewWriter(stdout)
	for _, p := range pairs {
		// Rounding down keeps 1.0000 for files whose rows point the same way.
		fmt.Fprintf(out, "%.4f\t%s\t%s\n", math.Floor(p.score*1e4)/1e4, printable(docs[p.a].path), printable(docs[p.b].path))
	}
	return out.Flush()
}

func goSourceTree() (string, error) {
	root := os.Getenv("GOROOT")
	if root == "" {
		printed, err := exec.Command("go", "env", "GOROOT").Output()
		if err != nil {
			return "", fmt.Errorf("cannot find Go's source tree (%w): name a folder, or set GOROOT", err)
		}
		root = strings.TrimSpace(string(printed))
	}
	return filepath.Join(root, "src"), nil
}

// printable quotes a path that would break the line or the columns.
func printable(path string) string {
	if quoted := strconv.Quote(path); quoted != `"`+path+`"` {
		return quoted
	}
	return path
}
