cilgpu_add_library(cilgpu_ir)
target_link_libraries(cilgpu_ir PUBLIC m)
