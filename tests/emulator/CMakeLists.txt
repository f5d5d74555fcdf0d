cuweld_glob_sources(sources)
list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
add_executable(emulator_tests ${sources} core/harness.cpp dwarf/sample.cpp)
target_link_libraries(
  emulator_tests
  PRIVATE cuweld_emulator_core cuweld_emulator_device GTest::gtest_main
)
add_test(NAME emulator_tests COMMAND emulator_tests)
