// Events: handles that stand for the marker last recorded in them.
#pragma once

#include "queue.h"

struct event {
    struct object object;
    bool timed;
    struct marker *marker;     // NULL until it is recorded, and then it counts as complete
    struct queue *captured_on; // set when it was last recorded during a capture
};

void event_record(struct event *, struct queue *);
status event_hold_back(struct event *, struct queue *);
status event_query(const struct event *);
status event_wait(const struct event *);
status event_elapsed(const struct event *start, const struct event *end, int64_t *nanoseconds);
status event_destroy(struct context *, struct event *);
