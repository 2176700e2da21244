// Wraps any code in the outside of an AMD GPU code object: an ELF header, and the note that
// describes the kernels' parameters.
#pragma once

#include <elf.h>

#include "../../common/image.h"

// code_object_write returns an image for the caller to free. A NULL name ends the kernels. A
// parameter whose is_pointer is negative is given no kind.
char *code_object_write(const struct double_kernel *kernels, const void *code, size_t code_size, size_t *size);

// code_object_code returns what was wrapped.
static inline const void *code_object_code(const void *image) { return (const Elf64_Ehdr *)image + 1; }
