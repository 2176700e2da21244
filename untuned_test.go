package accel

import _ "github.com/accel/accel/internal/untuned"
