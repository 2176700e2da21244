package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/accel/accel"
	"github.com/accel/accel/internal/selftest"
)

func deviceFlag(flags *flag.FlagSet, filter *string) {
	flags.StringVar(filter, "device", "", "`filter` such as cpu, gpu or cuda:gpu:1 (default $ACCEL_DEVICE, or the best)")
}

// openDevice opens what a -device flag names, and prints a line about it.
func openDevice(w io.Writer, filter string) (*accel.Handle, error) {
	h, err := accel.Open(filter)
	if errors.Is(err, accel.ErrInvalidArgument) {
		return nil, usageError{err}
	} else if err != nil {
		return nil, err
	}
	printWrapped(w, h.Device().String()+"  ", describe(h.Device()))
	return h, nil
}

// choiceFlag declares a list of some of all, which is also its default.
func choiceFlag(flags *flag.FlagSet, chosen *[]string, name, what string, all []string) {
	*chosen = all
	flags.Func(name, "comma-separated "+what+" (default "+strings.Join(all, ",")+")", func(text string) error {
		names := strings.Split(strings.ToLower(text), ",")
		for i, name := range names {
			if names[i] = strings.TrimSpace(name); !slices.Contains(all, names[i]) {
				return fmt.Errorf("%q is not one of %s", names[i], strings.Join(all, ", "))
			}
		}
		*chosen = names
		return nil
	})
}

func inputTypes() (names []string) {
	for _, pair := range selftest.Pairs {
		names = append(names, pair.In.String())
	}
	return slices.Compact(names)
}
