# Each folder of C# files is one program: FOLDER/HOST/FOLDER.exe, made by sample-FOLDER-HOST.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.cs)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)

foreach(folder IN LISTS folders)
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt")
        add_subdirectory(${folder})
        continue()
    endif()
    cilgpu_sources(sources ${folder}/*.cs)
    foreach(host IN LISTS CILGPU_HOSTS)
        cilgpu_add_program(sample-${folder}-${host}
            HOST ${host} FOLDER ${folder}/${host} PROGRAM ${folder} SOURCES ${sources})
    endforeach()
endforeach()
