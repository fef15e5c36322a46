# The hand-written contenders. The benchmark skips those whose files it does not find.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/lib")
file(MAKE_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
configure_file(kernels.cl lib/kernels.cl COPYONLY)

cilgpu_sources(sources *.c)
list(FILTER sources EXCLUDE REGEX /ceiling.c$)
set(borrowed ir/support/diag.c runtime/cuda/cuda_driver.c ir/os/library.c
    ir/os/linux/library.c ir/os/linux/processors.c ir/os/linux/signals.c)
list(TRANSFORM borrowed PREPEND "${PROJECT_SOURCE_DIR}/")
add_library(baselines SHARED ${sources} ${borrowed})
target_link_libraries(baselines PRIVATE mvec m Threads::Threads ${CMAKE_DL_LIBS})
foreach(level v3 v4) # AVX2 and AVX-512
    add_library(ceiling_${level} OBJECT ceiling.c)
    target_compile_options(ceiling_${level} PRIVATE -O3 -march=x86-64-${level} -mprefer-vector-width=512 -fno-math-errno)
    target_link_libraries(baselines PRIVATE ceiling_${level})
endforeach()

# PTX for the oldest card that every current toolkit knows, rounded as C# rounds.
find_program(CILGPU_NVCC nvcc HINTS /usr/local/cuda/bin)
if(CILGPU_NVCC)
    set(flavours plain expert nests)
    set(files kernels.cu kernels.cu nests.cu)
    foreach(flavour file IN ZIP_LISTS flavours files)
        string(TOUPPER ${flavour} macro)
        add_custom_command(OUTPUT lib/${flavour}.ptx DEPENDS ${file} VERBATIM
            COMMAND "${CILGPU_NVCC}" -ptx -arch=compute_75 -fmad=false -D${macro}
                "${CMAKE_CURRENT_SOURCE_DIR}/${file}" -o lib/${flavour}.ptx)
        target_sources(baselines PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/lib/${flavour}.ptx")
    endforeach()
endif()

# CUB is tuned for the target that it is compiled for, and the driver takes the newest that fits.
if(CILGPU_NVCC)
    cmake_path(GET CILGPU_NVCC PARENT_PATH toolkit_bin)
    find_path(CILGPU_CUB cub/cub.cuh HINTS "${toolkit_bin}/../include" PATH_SUFFIXES cccl)
endif()
if(CILGPU_CUB)
    add_custom_command(OUTPUT lib/libcub_baselines.so DEPENDS cub.cu VERBATIM
        COMMAND "${CILGPU_NVCC}" -shared -Xcompiler -fPIC
            -gencode arch=compute_75,code=compute_75 -gencode arch=compute_90,code=compute_90
            "${CMAKE_CURRENT_SOURCE_DIR}/cub.cu" -o lib/libcub_baselines.so)
    add_custom_target(cub_baselines DEPENDS lib/libcub_baselines.so)
endif()
