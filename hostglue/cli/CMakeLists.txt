# The rest of this folder is in the engine, whose compiler it needs.
add_executable(cilgpu_cli main.c)
set_target_properties(cilgpu_cli PROPERTIES OUTPUT_NAME cilgpu)
target_link_libraries(cilgpu_cli PRIVATE cilgpu)
