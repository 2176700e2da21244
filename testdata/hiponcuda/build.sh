#!/bin/sh
# Builds a HIP library that runs on an NVIDIA GPU. See README.md.
set -eu
[ $# -eq 3 ] || { echo "usage: $0 CUDA_12_ROOT LIBNVRTC OUTPUT_FOLDER" >&2; exit 2; }
here=$(dirname "$0") cuda=$1 nvrtc=$2 out=$3
for folder in "$cuda"/targets/*; do [ -d "$folder" ] && cuda=$folder; done
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# The headers include this one, which comes in a package of its own.
echo 'cudaError_t cudaProfilerStart(void), cudaProfilerStop(void);' >"$work/cuda_profiler_api.h"
# Only what package rocm binds is kept, since the rest needs functions that CUDA has dropped.
names=$(grep -o '"\(hip\|amd_comgr_\)[A-Za-z_0-9]*"' "$here/../../rocm/symbols.go" | tr -d '"' | tr '\n' ';')
echo "{ global: $names local: *; };" >"$work/exports"

mkdir -p "$out"
cc -shared -fPIC -O1 -w -ffunction-sections -D__HIP_PLATFORM_NVIDIA__ -I"$cuda/include" -I"$work" \
    -o "$out/libamdhip64.so" "$here/shim.c" "$here/../double/hip/codeobject/codeobject.c" \
    -Wl,--gc-sections,-z,defs,--version-script="$work/exports" \
    -L"$cuda/lib" -L"$cuda/lib/stubs" -lcudart_static -lcuda "$nvrtc" -ldl -lpthread -lrt
