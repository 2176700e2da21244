package linalg

import _ "github.com/accel/accel/internal/untuned"
