package owngemm

import _ "github.com/accel/accel/internal/untuned"
