package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
)

// document is a file. It has either terms or a reason to be skipped.
type document struct {
	path  string // within the folder
	terms []term
	skip  error
}

// skipReason is an ordinary reason to skip a file, which is counted and not warned about.
type skipReason string

func (r skipReason) Error() string { return string(r) }

const (
	errBinary  skipReason = "binary"
	errNoWords skipReason = "without words"
	errSpecial skipReason = "linked or special"
	errHidden  skipReason = "hidden"
)

// readFolder counts the words of each text file under folder. Both lists are in the order of their paths.
func readFolder(folder string) (docs, skipped []document, err error) {
	all, err := listFolder(folder)
	if err != nil {
		return nil, nil, err
	}
	counters := make([]*counter, workers)
	inParallel(len(all), func(worker, i int) {
		if counters[worker] == nil {
			counters[worker] = newCounter()
		}
		if doc := &all[i]; doc.skip == nil {
			doc.terms, doc.skip = readFile(counters[worker], within(folder, doc.path))
		}
	})
	for _, doc := range all {
		if doc.skip == nil {
			docs = append(docs, doc)
		} else {
			skipped = append(skipped, doc)
		}
	}
	return docs, skipped, nil
}

// within is filepath.Join without its cleaning, which would misread "link/..".
func within(folder, path string) string { return strings.TrimSuffix(folder, "/") + "/" + path }

// listFolder follows no link but folder itself, so no file is found twice and no loop is entered.
func listFolder(folder string) ([]document, error) {
	var (
		docs []document
		list func(prefix string) error
	)
	list = func(prefix string) error {
		entries, err := os.ReadDir(within(folder, prefix))
		for _, entry := range entries {
			doc := document{path: prefix + entry.Name()}
			switch {
			case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
				doc.skip = errHidden
			case entry.IsDir():
				if doc.skip = list(doc.path + "/"); doc.skip == nil {
					continue
				}
			case !entry.Type().IsRegular():
				doc.skip = errSpecial
			}
			docs = append(docs, doc)
		}
		return err
	}
	if err := list(""); err != nil {
		return nil, fmt.Errorf("cannot read the folder %s: %w", folder, withoutPath(err))
	}
	slices.SortFunc(docs, func(a, b document) int { return strings.Compare(a.path, b.path) })
	return docs, nil
}

func readFile(c *counter, path string) ([]term, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	terms, err := c.count(file)
	if err == nil && len(terms) == 0 {
		return nil, errNoWords
	}
	return terms, err
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// reportSkipped names what could not be read, and counts the rest.
func reportSkipped(w io.Writer, skipped []document) {
	counts := map[skipReason]int{}
	for _, doc := range skipped {
		if reason, ok := errors.AsType[skipReason](doc.skip); ok {
			counts[reason]++
		} else {
			fmt.Fprintf(w, "%9scannot read %s: %v\n", "", printable(doc.path), withoutPath(doc.skip))
		}
	}
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[reason], " ", reason))
	}
	if len(parts) > 0 {
		fmt.Fprintf(w, "%9sskipped %s\n", "", strings.Join(parts, ", "))
	}
}
