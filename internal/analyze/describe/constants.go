package describe

func numbered(first uint64, names ...string) map[uint64]string {
	byValue := map[uint64]string{}
	for i, name := range names {
		byValue[first+uint64(i)] = "CL_" + name
	}
	return byValue
}

var channelOrders = numbered(0x10b0, "R", "A", "RG", "RA", "RGB", "RGBA", "BGRA", "ARGB", "INTENSITY", "LUMINANCE",
	"Rx", "RGx", "RGBx", "DEPTH", "DEPTH_STENCIL", "sRGB", "sRGBx", "sRGBA", "sBGRA", "ABGR")

var channelTypes = numbered(0x10d0, "SNORM_INT8", "SNORM_INT16", "UNORM_INT8", "UNORM_INT16", "UNORM_SHORT_565",
	"UNORM_SHORT_555", "UNORM_INT_101010", "SIGNED_INT8", "SIGNED_INT16", "SIGNED_INT32", "UNSIGNED_INT8",
	"UNSIGNED_INT16", "UNSIGNED_INT32", "HALF_FLOAT", "FLOAT", "UNORM_INT24", "UNORM_INT_101010_2")

var memoryFlags = map[uint64]string{
	1 << 0: "CL_MEM_READ_WRITE", 1 << 1: "CL_MEM_WRITE_ONLY", 1 << 2: "CL_MEM_READ_ONLY", 1 << 3: "CL_MEM_USE_HOST_PTR",
	1 << 4: "CL_MEM_ALLOC_HOST_PTR", 1 << 5: "CL_MEM_COPY_HOST_PTR", 1 << 7: "CL_MEM_HOST_WRITE_ONLY",
	1 << 8: "CL_MEM_HOST_READ_ONLY", 1 << 9: "CL_MEM_HOST_NO_ACCESS", 1 << 10: "CL_MEM_SVM_FINE_GRAIN_BUFFER",
	1 << 11: "CL_MEM_SVM_ATOMICS", 1 << 12: "CL_MEM_KERNEL_READ_AND_WRITE",
}

var queueFlags = map[uint64]string{
	1 << 0: "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE", 1 << 1: "CL_QUEUE_PROFILING_ENABLE", 1 << 2: "CL_QUEUE_ON_DEVICE",
	1 << 3: "CL_QUEUE_ON_DEVICE_DEFAULT",
}

var propertyNames = map[uint64]string{
	0x1084: "CL_CONTEXT_PLATFORM", 0x1085: "CL_CONTEXT_INTEROP_USER_SYNC", 0x1093: "CL_QUEUE_PROPERTIES",
	0x1094: "CL_QUEUE_SIZE", 0x1096: "CL_QUEUE_PRIORITY_KHR", 0x1097: "CL_QUEUE_THROTTLE_KHR",
	0x2008: "CL_GL_CONTEXT_KHR", 0x2009: "CL_EGL_DISPLAY_KHR", 0x200a: "CL_GLX_DISPLAY_KHR",
	0x2030: "CL_CONTEXT_MEMORY_INITIALIZE_KHR", 0x2032: "CL_CONTEXT_TERMINATE_KHR",
	0x40b0: "CL_PRINTF_CALLBACK_ARM", 0x40b1: "CL_PRINTF_BUFFERSIZE_ARM", 0x4097: "CL_CONTEXT_VA_API_DISPLAY_INTEL",
	0x418c: "CL_QUEUE_FAMILY_INTEL", 0x418d: "CL_QUEUE_INDEX_INTEL",
}

var origins = map[string]string{
	"clCreateProgramWithSource": "source", "clCreateProgramWithBinary": "binary", "clCreateProgramWithIL": "IL",
	"clCreateProgramWithILKHR": "IL", "clCreateProgramWithBuiltInKernels": "built-in kernels",
	"clLinkProgram": "linked",
}
