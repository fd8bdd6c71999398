# Read by each try_compile, so that a project's checks see the same toolkit as its build.
set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "\"${CMAKE_CURRENT_LIST_DIR}/guard\" run")
set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK "\"${CMAKE_CURRENT_LIST_DIR}/guard\" run")
