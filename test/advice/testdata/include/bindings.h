#define CL_HPP_TARGET_OPENCL_VERSION 300
#include "scene.h"

#include <CL/opencl.hpp>
