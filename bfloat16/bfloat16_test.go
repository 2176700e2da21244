package bfloat16_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/bfloat16"
)

func TestEveryValueRoundTrips(t *testing.T) {
	for bits := range 1 << 16 {
		f := bfloat16.Frombits(uint16(bits)).Float32()
		back := bfloat16.Fromfloat32(f)
		if math.IsNaN(float64(f)) {
			require.True(t, math.IsNaN(float64(back.Float32())))
		} else {
			require.Equal(t, uint16(bits), back.Bits())
		}
	}
}

func TestRounding(t *testing.T) {
	for from, want := range map[uint32]uint16{
		0x3f808000: 0x3f80, // a tie goes down to even
		0x3f818000: 0x3f82, // and up to even
		0x3f808001: 0x3f81,
		0x7f7fffff: 0x7f80, // overflow
		0x7f800001: 0x7fc0, // a NaN whose payload is cut off
		0xffffffff: 0xffff,
	} {
		assert.Equal(t, want, bfloat16.Fromfloat32(math.Float32frombits(from)).Bits(), "%#x", from)
	}
	assert.Equal(t, "1.5", bfloat16.Fromfloat32(1.5).String())
}
