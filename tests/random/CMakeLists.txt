# Builds the generator and, from its output, the quick batch of random kernels in four builds.
set(quick_batch_size 24)
set(quick_nest_count 12)
set(generator "${CMAKE_CURRENT_BINARY_DIR}/Generator.exe")
cilgpu_sources(generator_sources generator/*.cs)
cilgpu_add_assembly(random-generator HOST mono OUTPUT "${generator}" SOURCES ${generator_sources})

cilgpu_sources(sources harness/*.cs)
foreach(name Check Edges Inputs Oracle Snapshot)
    list(APPEND sources "${PROJECT_SOURCE_DIR}/tests/conformance/${name}.cs")
endforeach()

find_program(CILGPU_MONO mono REQUIRED)
set(flag_debug DEBUG)
set(seed 0)
foreach(host IN LISTS CILGPU_HOSTS)
    foreach(configuration debug release)
        set(build ${CILGPU_COMPILER_NAME_${host}}-${configuration})
        set(kernels "${CMAKE_CURRENT_BINARY_DIR}/${build}.cs")
        math(EXPR nest_seed "1000000000 + ${seed}")
        add_custom_command(OUTPUT "${kernels}"
            COMMAND "${CILGPU_MONO}" "${generator}" ${seed} ${quick_batch_size} ${nest_seed} ${quick_nest_count} "${kernels}"
            DEPENDS random-generator "${generator}"
            VERBATIM)
        math(EXPR seed "${seed} + ${quick_batch_size}")
        cilgpu_add_program(random-${build} HOST ${host} FOLDER ${build} PROGRAM Random ${flag_${configuration}}
            SOURCES ${sources} "${kernels}")
    endforeach()

    # For run.sh, which compiles other batches: the command, a word to a line.
    set(command ${CILGPU_COMPILER_${host}} -unsafe "-r:${CILGPU_SHIM_${host}}" ${sources})
    list(JOIN command "\n" command)
    file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/${CILGPU_COMPILER_NAME_${host}}.command" "${command}\n")
endforeach()
