package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/accel/accel"
	"github.com/accel/accel/driver"
)

var devicesCommand = command{
	name:    "devices",
	summary: "list the devices, best first",
	details: `List the devices, best first. The first column is a filter that selects exactly
that device, in accel.Open, $ACCEL_DEVICE or a -device flag.`,
	setup: func(flags *flag.FlagSet) action {
		asJSON := flags.Bool("json", false, "print all that is known of each device and back end, as JSON")
		return func(stdout io.Writer) error {
			if *asJSON {
				return printDevicesJSON(stdout)
			}
			return printDevicesTable(stdout)
		}
	},
}

func printDevicesTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "DEVICE\tNAME\tARCH\tUNITS\tMEMORY\tRUNTIME")
	for _, d := range accel.Devices() {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\t%s\n", d, d.Name, d.Arch, d.Limits.ComputeUnits, formatBytes(d.Memory), d.Runtime)
	}
	var idle []string
	for _, b := range accel.Backends() {
		if b.Linked && b.Err != nil {
			idle = append(idle, b.Name)
		}
	}
	if len(idle) > 0 {
		fmt.Fprintf(table, "\nNo device from %s: 'accel doctor' says why.\n", strings.Join(idle, ", "))
	}
	return table.Flush()
}

func printDevicesJSON(w io.Writer) error {
	type device struct {
		Filter string `json:"filter"`
		accel.Device
	}
	type backend struct {
		Name   string `json:"name"`
		Linked bool   `json:"linked"`
		Reason string `json:"reason,omitempty"` // why it offers no device
	}
	var report struct {
		Devices  []device  `json:"devices"`
		Backends []backend `json:"backends"`
	}
	for _, d := range accel.Devices() {
		report.Devices = append(report.Devices, device{d.String(), d})
	}
	for _, b := range accel.Backends() {
		entry := backend{Name: b.Name, Linked: b.Linked}
		if b.Err != nil {
			entry.Reason = driver.Detail(b.Err)
		}
		report.Backends = append(report.Backends, entry)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}
