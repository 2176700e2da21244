// A library that says which copy of identity.c it was bound to.
int id(void);
int borrowed_id(void) { return id(); }
