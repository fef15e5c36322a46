# The engine's own calls to the allocator go to allocations.c. LLVM's and Mono's are left alone.
set(libraries cilgpu_runtime cilgpu_codegen cilgpu_cil cilgpu_ir)
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
set(engine "${CMAKE_CURRENT_BINARY_DIR}/engine.o")
add_custom_command(OUTPUT "${engine}"
    COMMAND ld.lld-22 --relocatable -o "${engine}" --wrap=malloc --wrap=calloc --wrap=realloc
        --wrap=posix_memalign --wrap=pthread_create
        $<TARGET_OBJECTS:cilgpu_hostglue> --whole-archive ${archives}
    DEPENDS cilgpu_hostglue $<TARGET_OBJECTS:cilgpu_hostglue> ${libraries}
    COMMAND_EXPAND_LISTS VERBATIM)
add_library(wrapped_engine STATIC "${engine}")
set_target_properties(wrapped_engine PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(wrapped_engine PUBLIC $<TARGET_PROPERTY:cilgpu_hostglue,INTERFACE_LINK_LIBRARIES>)
target_include_directories(wrapped_engine
    SYSTEM PUBLIC $<TARGET_PROPERTY:cilgpu_hostglue,INTERFACE_INCLUDE_DIRECTORIES>)

cilgpu_add_assembly(test_hostglue_assembly HOST mono OUTPUT "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/Embedded.dll"
    SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/Embedded.cs" OPTIONS -target:library)
add_dependencies(test_hostglue test_hostglue_assembly)
