# The stand-in for the NVIDIA driver lies where only the tests look.
add_library(cuda_double SHARED double/driver.c)
set_target_properties(cuda_double PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/double")
add_dependencies(test_runtime cuda_double)

target_sources(test_runtime PRIVATE ../codegen/kernel.c ../codegen/lane_kernel.c)

find_path(CUDA_HEADERS cuda.h HINTS /usr/local/cuda/include)
if(CUDA_HEADERS)
    target_include_directories(test_runtime SYSTEM PRIVATE "${CUDA_HEADERS}")
endif()

# So that failing_opencl.c can stand between the runtime and the driver from the first call.
link_wrapped(runtime BELOW codegen ir WRAP library_load)
