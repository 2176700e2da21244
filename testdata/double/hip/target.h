// The processors that the double's compiler knows. As an image's architecture, gfx90a is 0x90a.
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static inline int architecture_of(const char *target) { return strncmp(target, "gfx", 3) ? 0 : strtol(target + 3, NULL, 16); }

static inline int lanes_of(const char *target) { return architecture_of(target) < 0x1000 ? 64 : 32; }

static inline bool is_known(const char *target) {
    int architecture = architecture_of(target);
    return architecture == 0x90a || architecture == 0x942 || architecture == 0x1030 || architecture == 0x1100;
}
