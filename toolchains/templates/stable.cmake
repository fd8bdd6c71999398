# A stable name for scripts. `cuda-provision install` moves it.
include("${CMAKE_CURRENT_LIST_DIR}/@FOLDER@/toolchain.cmake")
