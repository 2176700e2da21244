// Compiles the C subset of CUDA C, which is also HIP's, for the host. Nothing here needs the lock.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct source {
    const char *name, *text;
    const char *const *preprocessor_options; // ends with NULL
    int architecture;
};

// compile returns a sealed image for the caller to free, or NULL. Messages go to log.
char *compile(const struct source *, FILE *log, size_t *size);

// translate turns preprocessed CUDA C into C that defines double_image. Lines keep their numbers.
void translate(const char *preprocessed, int architecture, FILE *out);
