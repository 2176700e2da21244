package opencl

import _ "github.com/accel/accel/internal/untuned"
