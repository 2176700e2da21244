// The HIP runtime. The build defines HIP_MAJOR, HIP_MINOR, DEVICE_MEMORY, FIRST_TARGET and
// REPLACES_SIGNALS. Its statuses have CUDA's numbers, so it shares that double's macros.
#pragma once

#include "../../cuda/driver/driver.h"

typedef CUresult hipError_t;

enum { SHARED_MEMORY = 64 << 10 };

// current_target returns the target of the thread's device.
const char *current_target(void);
