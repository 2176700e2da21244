package clsource

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/accel/accel/driver"
)

func TestVendor(t *testing.T) {
	for reported, want := range map[string]string{
		"NVIDIA Corporation": "NVIDIA", "Advanced Micro Devices, Inc.": "AMD", "AuthenticAMD": "AMD", "GenuineIntel": "Intel",
		"Intel(R) Corporation": "Intel", "ARM": "Arm", "QUALCOMM": "Qualcomm", "Apple": "Apple", " Charm Intelligence ": "Charm Intelligence",
	} {
		assert.Equal(t, want, Vendor(reported))
	}
}

func TestArch(t *testing.T) {
	for id, want := range map[Identity]string{
		{Name: "NVIDIA H200", ComputeCapability: 90}:                        "sm_90",
		{Name: "gfx90a:sramecc+:xnack-"}:                                    "gfx90a",
		{Name: "AMD Radeon RX 7900 XTX (radeonsi, gfx1100)"}:                "gfx1100",
		{Name: "Mali-T628"}:                                                 "midgard",
		{Name: "Mali-G52 r1p0"}:                                             "bifrost",
		{Name: "Mali-G78AE"}:                                                "valhall",
		{Name: "Mali-G710 MC10 r0p0"}:                                       "valhall",
		{Name: "Mali-G715-Immortalis"}:                                      "valhall",
		{Name: "Immortalis-G720"}:                                           "5thgen",
		{Name: "Mali-G1-Ultra"}:                                             "5thgen",
		{Name: "QUALCOMM Adreno(TM)", Version: "OpenCL 2.0 Adreno(TM) 640"}: "adreno640",
		{Name: "Qualcomm(R) Adreno(TM) X1-85 GPU"}:                          "adrenox1",
		{Name: "Intel(R) Arc(TM) A770", IPVersion: 12<<22 | 55<<14}:         "xe",
		{Name: "Intel(R) Graphics", IPVersion: 20 << 22}:                    "xe2",
		{Name: "pthread-haswell", Type: driver.CPU}:                         runtime.GOARCH,
		{Name: "Something new"}:                                             "unknown",
	} {
		assert.Equal(t, want, id.Arch(), id.Name)
	}
}
