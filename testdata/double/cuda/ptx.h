// The double's PTX is this line, with NVRTC's version, and then an image in hexadecimal.
#pragma once

#define PTX_HEADER "// PTX of the test double, from CUDA %d\n"
