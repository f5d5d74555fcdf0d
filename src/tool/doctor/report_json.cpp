
#include "tool/doctor/report.hpp"
#include "tool/json.hpp"

namespace cuweld::tool::doctor {
namespace {

Json as_json(bool flag) { return flag; }
Json as_json(const Version& version) { return concat(version); }
Json as_json(const fs::path& path) { return path.empty() ? Json() : Json(to_utf8(path)); }

template <class T>
Json or_null(const std::optional<T>& value);
template <class Items>
Json list_of(const Items& items);

Json as_json(const Python& python) {
  return {{"path", as_json(python.executable)},
          {"version", python.version},
          {"bits", python.image->is_64_bit() ? 64 : 32},
          {"abi", python.abi.tag()},
          {"suffixes", python.suffixes}};
}

Json as_json(const Program& program) {
  return {{"name", program.name},
          {"version", as_json(program.version)},
          {"path", as_json(program.path)}};
}

Json as_json(const BoostPython& boost) {
  return {{"path", as_json(boost.path)},
          {"version", or_null(boost.version)},
          {"python", or_null(boost.python)}};
}

Json as_json(const Gpu& gpu) {
  return {{"name", gpu.name},
          {"architecture", concat("sm_", gpu.architecture)},
          {"memory_mib", gpu.memory_mib}};
}

Json as_json(const Driver& driver) {
  return {{"state", state_name(driver.state)},
          {"path", as_json(driver.library)},
          {"cuda_version", or_null(driver.version)},
          {"gpus", list_of(driver.gpus)}};
}

Json as_json(const Library& library) {
  return {{"name", library.name},
          {"path", as_json(library.path)},
          {"needed_by", library.parent != nullptr ? Json(library.parent->name) : Json()},
          {"found_by", library.found_by},
          {"delay_loaded", library.is_delay_loaded}};
}

Json as_json(const GpuTarget& target) {
  return {{"architecture", target.name()},
          {"ptx_version", target.is_ptx ? as_json(target.ptx_version) : Json()}};
}

Json as_json(const GpuCode& code) {
  return {{"path", as_json(code.library->path)}, {"targets", list_of(code.targets)}};
}

Json as_json(const ExaminedModule& examined) {
  Json libraries = Json::array();
  for (const Library& library : examined.dependencies.libraries) {
    if (library.parent != nullptr) libraries.push_back(as_json(library));
  }
  return {{"name", examined.module.import_name},
          {"path", as_json(examined.module.path)},
          {"imported", or_null(examined.imported)},
          {"libraries", libraries},
          {"gpu_code", list_of(examined.gpu_code)}};
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? as_json(*value) : Json();
}

template <class Items>
Json list_of(const Items& items) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(as_json(item));
  return list;
}

}  // namespace

void print_as_json(const MachineReport& report) {
  print_json({{"diagnostics", report.diagnostics},
              {"python", or_null(report.python)},
              {"cmake", or_null(report.toolchain.cmake)},
              {"compiler", or_null(report.toolchain.compiler)},
              {"nvcc", or_null(report.toolchain.nvcc)},
              {"compiler_fits_nvcc", or_null(report.toolchain.compiler_fits)},
              {"boost_python", list_of(report.boost_pythons)},
              {"driver", or_null(report.driver)},
              {"can_build", report.can_build},
              {"can_build_cuda", report.can_build_cuda},
              {"can_run_on_gpu", or_null(report.can_run_on_gpu)},
              {"verdict", report.verdict}});
}

void print_as_json(const ModuleReport& report) {
  print_json({{"diagnostics", report.diagnostics},
              {"python", as_json(report.python)},
              {"modules", list_of(report.modules)},
              {"driver", or_null(report.driver)},
              {"verdict", report.verdict}});
}

}  // namespace cuweld::tool::doctor
