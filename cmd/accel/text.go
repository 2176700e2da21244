package main

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/accel/accel"
)

const lineWidth = 80

// printWrapped prints text after label, and lines the rest up under its start. It keeps the
// text's own line breaks, and never splits a word, which may be a path.
func printWrapped(w io.Writer, label, text string) {
	indent := strings.Repeat(" ", utf8.RuneCountInString(label))
	for paragraph := range strings.Lines(text) {
		line, gap := label, ""
		for word := range strings.FieldsSeq(paragraph) {
			if gap != "" && utf8.RuneCountInString(line+gap+word) > lineWidth {
				fmt.Fprintln(w, line)
				line, gap = indent, ""
			}
			line, gap = line+gap+word, " "
		}
		fmt.Fprintln(w, line)
		label = indent
	}
}

func formatBytes(n int64) string {
	if n < 1<<30 {
		return fmt.Sprintf("%d MiB", n>>20)
	}
	return fmt.Sprintf("%.1f GiB", float64(n)/(1<<30))
}

// formatRate gives a count per second with a decimal prefix, such as "51.3 TFLOP/s".
func formatRate(perSecond float64, unit string) string {
	prefixes := "MGTP"
	for perSecond /= 1e6; perSecond >= 999.95 && len(prefixes) > 1; prefixes = prefixes[1:] {
		perSecond /= 1000
	}
	return fmt.Sprintf("%5.1f %c%s/s", perSecond, prefixes[0], unit)
}

func operationUnit(in accel.ElementType) string {
	if in == accel.Int8 {
		return "OP"
	}
	return "FLOP"
}

func describe(d accel.Device) string {
	return fmt.Sprintf("%s (%s; %s; %s)", d.Name, d.Arch, formatBytes(d.Memory), d.Runtime)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
