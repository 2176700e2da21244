//go:build amd64 || arm64

package cpugemm

import "github.com/accel/accel/driver"

func assemblyPackers(vectorBytes int) vectorPackers {
	return vectorPackers{
		driver.Float64:  {vectorBytes / 8, copyFloat64, transposeFloat64},
		driver.Float32:  {vectorBytes / 4, copyFloat32, transposeFloat32},
		driver.Float16:  {vectorBytes / 4, copyFloat16, transposeFloat16},
		driver.BFloat16: {vectorBytes / 4, copyBFloat16, transposeBFloat16},
		driver.Int8:     {vectorBytes / 4, copyInt8, transposeInt8},
	}
}

var assemblySweepers = sweepers{
	driver.Float64: sweepFloat64, driver.Float32: sweepFloat32,
	driver.Float16: sweepFloat16, driver.BFloat16: sweepBFloat16, driver.Int8: sweepInt8,
}

func sweepFloat64(s *sweep)
func sweepFloat32(s *sweep)
func sweepFloat16(s *sweep)
func sweepBFloat16(s *sweep)
func sweepInt8(s *sweep)

func copyFloat64(p *packing)
func copyFloat32(p *packing)
func copyFloat16(p *packing)
func copyBFloat16(p *packing)
func copyInt8(p *packing)
func copyToFloat16(p *packing)

func transposeFloat64(p *packing)
func transposeFloat32(p *packing)
func transposeFloat16(p *packing)
func transposeBFloat16(p *packing)
func transposeInt8(p *packing)
