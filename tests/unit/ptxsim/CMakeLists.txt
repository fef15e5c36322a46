target_link_libraries(test_ptxsim PRIVATE ptxsim m)

find_program(CILGPU_NVCC nvcc HINTS /usr/local/cuda/bin)
if(CILGPU_NVCC)
    set(ptx "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compiled.ptx")
    add_custom_command(OUTPUT "${ptx}" DEPENDS compiled.cu operations.h VERBATIM
        COMMAND "${CILGPU_NVCC}" -ptx -arch=compute_75 -fmad=false -I "${PROJECT_SOURCE_DIR}"
            "${CMAKE_CURRENT_SOURCE_DIR}/compiled.cu" -o "${ptx}")
    add_custom_target(compiled_ptx DEPENDS "${ptx}")
    add_dependencies(test_ptxsim compiled_ptx)
endif()
