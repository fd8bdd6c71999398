# Run at build time: puts the FILES of the folder FROM into the folder that FOLDER_FILE names, as
# links where it can.
cmake_minimum_required(VERSION 3.24)

file(READ "${FOLDER_FILE}" to)
file(MAKE_DIRECTORY "${to}")
file(LOCK "${to}/cuda-dlls.lock")
set(record "${to}/cuda-dlls.txt")
set(placed "")
if(EXISTS "${record}")
  file(READ "${record}" placed)
endif()
foreach(name IN LISTS FILES)
  if(EXISTS "${to}/${name}" AND NOT placed STREQUAL FROM)
    # file(REMOVE) would leave the store's name for the same file writable.
    execute_process(COMMAND "${GUARD}" remove "${to}/${name}" COMMAND_ERROR_IS_FATAL ANY)
  endif()
  if(NOT EXISTS "${to}/${name}")
    file(CREATE_LINK "${FROM}/${name}" "${to}/${name}" COPY_ON_ERROR)
  endif()
endforeach()
file(WRITE "${record}" "${FROM}")
