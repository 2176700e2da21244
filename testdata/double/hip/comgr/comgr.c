// The part of comgr that says which instruction sets it knows.
#include "../../common/control.h"
#include "../target.h"

enum { SUCCESS = 0, INVALID_ARGUMENT = 2 };

typedef struct {
    uint64_t handle;
} metadata_node;

int amd_comgr_get_isa_metadata(const char *isa, metadata_node *node) {
    static const char prefix[] = "amdgcn-amd-amdhsa--";
    ENTER();
    if (strncmp(isa, prefix, strlen(prefix)) || !is_known(isa + strlen(prefix))) return INVALID_ARGUMENT;
    node->handle = (uintptr_t)zeroed(1);
    live_objects[KIND_PROGRAM]++;
    return SUCCESS;
}

int amd_comgr_destroy_metadata(metadata_node node) {
    ENTER();
    free((void *)node.handle);
    live_objects[KIND_PROGRAM]--;
    return SUCCESS;
}
