package tuner

import _ "github.com/accel/accel/internal/untuned"
