// Package conformance is the one suite that every device must pass. It holds only tests, which
// use the public API and compare with the CPU's naive reference.
//
// It runs on every device found. ACCEL_REQUIRE is a comma-separated list of filters, each of
// which must match a device; a back end that offers none is otherwise skipped with its reason.
// -short leaves out the cases that take gigabytes.
package conformance
