package selftest

import _ "github.com/accel/accel/internal/untuned"
