package cuda

import _ "github.com/accel/accel/internal/untuned"
