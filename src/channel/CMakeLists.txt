cuweld_glob_sources(sources)
add_library(cuweld_channel STATIC ${sources})
target_include_directories(cuweld_channel PUBLIC ..)
cuweld_optimize_lightly(cuweld_channel)
