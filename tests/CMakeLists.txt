add_subdirectory(unit)
add_subdirectory(conformance)
add_subdirectory(random)
add_subdirectory(bench)
