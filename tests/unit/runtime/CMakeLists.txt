# Loaded by the tests that want it, so that the others may find a real driver.
add_dependencies(test_runtime ptxsim baselines)

target_sources(test_runtime PRIVATE ../codegen/kernel.c ../codegen/lane_kernel.c)

find_path(CUDA_HEADERS cuda.h HINTS /usr/local/cuda/include)
if(CUDA_HEADERS)
    target_include_directories(test_runtime SYSTEM PRIVATE "${CUDA_HEADERS}")
endif()

# So that failing_opencl.c can stand between the runtime and the driver from the first call.
link_wrapped(runtime BELOW codegen ir WRAP library_load)
