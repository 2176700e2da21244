package blas

import _ "github.com/accel/accel/internal/untuned"
