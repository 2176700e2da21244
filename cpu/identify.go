package cpu

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"runtime"
	"strings"
)

// vendors maps x86 vendor strings and Arm implementer codes to the names that people use.
var vendors = map[string]string{
	"GenuineIntel": "Intel",
	"AuthenticAMD": "AMD",
	"HygonGenuine": "Hygon",
	"0x41":         "Arm",
	"0x46":         "Fujitsu",
	"0x48":         "HiSilicon",
	"0x4e":         "NVIDIA",
	"0x51":         "Qualcomm",
	"0x61":         "Apple",
	"0xc0":         "Ampere",
}

// identify returns the processor's vendor and model where the system lists them.
func identify() (vendor, name string) {
	if file, err := os.Open("/proc/cpuinfo"); err == nil {
		defer file.Close()
		vendor, name = parseCPUInfo(file)
	}
	return cmp.Or(vendor, "unknown"), cmp.Or(name, runtime.GOARCH+" processor")
}

// parseCPUInfo reads only the first processor's entry: the kernel is slow to list them all.
func parseCPUInfo(r io.Reader) (vendor, name string) {
	for lines := bufio.NewScanner(r); lines.Scan() && lines.Text() != ""; {
		key, value, _ := strings.Cut(lines.Text(), ":")
		value = strings.TrimSpace(value)
		switch strings.TrimSpace(key) {
		case "vendor_id", "CPU implementer":
			vendor = cmp.Or(vendors[value], value)
		case "model name":
			name = value
		}
	}
	return vendor, name
}
