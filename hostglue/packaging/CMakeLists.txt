# What `cmake --install` lays out, and the packages that are made from it.
include(CMakePackageConfigHelpers)

# The target "engine" builds all that is installed, and no test.
add_custom_target(engine)
list(TRANSFORM CILGPU_SHIM_HOSTS PREPEND shim- OUTPUT_VARIABLE shims)
add_dependencies(engine cilgpu cilgpu_cli ${shims})

# The engine and the assemblies look for each other as in the build folder, so they stay together.
set(engine lib/cilgpu)
set_target_properties(cilgpu_cli PROPERTIES INSTALL_RPATH "$ORIGIN/../${engine}")
install(TARGETS cilgpu EXPORT cilgpu LIBRARY DESTINATION ${engine} INCLUDES DESTINATION include)
install(TARGETS cilgpu_cli RUNTIME DESTINATION bin)
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/" DESTINATION ${engine}
    FILES_MATCHING PATTERN *.dll PATTERN *.xml PATTERN *.runtimeconfig.json)
install(FILES ../include/cilgpu.h DESTINATION include)
install(FILES ../cli/cilgpu.1 DESTINATION share/man/man1)

# install_link(FOLDER TARGET): a link in FOLDER to the relative path TARGET.
function(install_link folder target)
    cmake_path(GET target FILENAME name)
    set(link "${CMAKE_CURRENT_BINARY_DIR}/links/${folder}/${name}")
    file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/links/${folder}")
    file(CREATE_LINK "${target}" "${link}" SYMBOLIC)
    install(FILES "${link}" DESTINATION "${folder}")
endfunction()

# The loader searches lib, and so does Mono where it has the same prefix.
install_link(lib cilgpu/libcilgpu.so)
install_link(lib cilgpu/ParallelGpu.dll)
foreach(host IN LISTS CILGPU_SHIM_HOSTS)
    if(NOT host STREQUAL mono)
        install_link(${engine}/net${CILGPU_VERSION_${host}} ../libcilgpu.so)
        string(APPEND framework_groups "<group targetFramework=\"net${CILGPU_VERSION_${host}}\" />")
    endif()
endforeach()

configure_file(cilgpu.pc.in cilgpu.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/cilgpu.pc" DESTINATION lib/pkgconfig)
install(FILES link-cilgpu DESTINATION ${engine})

write_basic_package_version_file(cilgpuConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/cilgpuConfigVersion.cmake" DESTINATION lib/cmake/cilgpu)
install(EXPORT cilgpu NAMESPACE cilgpu:: FILE cilgpuConfig.cmake DESTINATION lib/cmake/cilgpu)

# The licence texts come from the very packages that were linked in.
set(documents share/doc/cilgpu)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/NOTICE" DESTINATION ${documents})
foreach(package llvm-22-dev libclc-22 libxxhash-dev)
    install(FILES /usr/share/doc/${package}/copyright
        DESTINATION ${documents}/licenses RENAME ${package}.txt OPTIONAL)
endforeach()
install(FILES /usr/share/common-licenses/Apache-2.0
    DESTINATION ${documents}/licenses RENAME Apache-2.0.txt OPTIONAL)

configure_file(CilGpu.nuspec.in CilGpu.nuspec @ONLY)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The cilgpu project")
set(CPACK_PACKAGE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/deb")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "The engine, its C header, the ParallelGpu assembly and the cilgpu command.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mono-devel, libmono-2.0-dev, pkgconf, ocl-icd-libopencl1")
include(CPack)
