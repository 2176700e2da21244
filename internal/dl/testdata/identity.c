// A library that says which copy it is. The build defines ID.
int id(void) { return ID; }
int id_v2(void) { return 100 * ID; }
