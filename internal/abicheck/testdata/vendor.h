// An invented vendor's header.
#include <stddef.h>

typedef enum result_enum { SUCCESS = 0, FAILED = 1, BUSY = 5 } result;
typedef struct opaque *handle;
typedef struct { char kind; double scale; int sizes[3]; } settings;

enum { FLAG = 1 << 4 };
#define END ((void *)2)

#define VERSIONED(name) name##_v2
#define allocate VERSIONED(allocate)
result allocate(void **memory, size_t size);
result allocate_v1(unsigned *memory, unsigned size);
result configure(handle, settings, const float *weights, float scale);
void notify(int (*callback)(void *), void *data);
