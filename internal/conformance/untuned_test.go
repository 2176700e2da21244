package conformance

import _ "github.com/accel/accel/internal/untuned"
