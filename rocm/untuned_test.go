package rocm

import _ "github.com/accel/accel/internal/untuned"
