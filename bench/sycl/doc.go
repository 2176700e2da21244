// Package sycl times the SYCL back end beside the OpenCL one, on a device that both reach.
//
// For Intel's CPU runtime in an active conda environment:
//
//	OCL_ICD_VENDORS=$CONDA_PREFIX/etc/OpenCL/vendors go test -bench . ./sycl
package sycl
