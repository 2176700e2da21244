package sycl

import _ "github.com/accel/accel/internal/untuned"
