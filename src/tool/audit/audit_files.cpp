// The audit that a user runs by hand, with a summary of each file.
#include <algorithm>
#include <cstdio>
#include <map>

#include "tool/audit/checks.hpp"
#include "tool/audit/verdict.hpp"
#include "tool/command.hpp"
#include "tool/json.hpp"
#include "tool/text.hpp"

namespace cuweld::tool {
namespace {

struct FileSummary {
  const InputFile* file;
  std::size_t linked = 0;
  std::set<std::string> machines{};
  std::set<std::string> crts{};  // With "unknown", if a member is opaque.
  std::set<std::string> dlls{};

  const char* kind() const {
    if (!file->is_library()) return "object";
    return dlls.empty() ? "static library" : "import library";
  }
};

// Reads the members that are not linked too, and so finds damage in them.
std::vector<FileSummary> summarise(const Link& link) {
  std::map<const InputFile*, std::vector<const Traits*>> traits_by_member;
  for (const InputFile* file : link.named_files())
    traits_by_member[file].resize(file->member_count());
  for (const Unit& unit : link.units()) {
    const auto named = traits_by_member.find(unit.file);
    if (named != traits_by_member.end()) named->second[unit.member] = unit.traits;
  }

  std::vector<FileSummary> summaries;
  for (const InputFile* file : link.named_files()) {
    FileSummary summary{file};
    std::set<const Traits*> distinct;
    std::uint32_t member = 0;
    for (const Traits* linked : traits_by_member[file]) {
      summary.linked += linked != nullptr ? 1 : 0;
      distinct.insert(linked != nullptr ? linked : link.traits_of(*file, member));
      ++member;
    }
    distinct.erase(nullptr);
    for (const Traits* traits : distinct) {
      if (traits->machine != binary::kMachineAny) {
        summary.machines.insert(binary::machine_name(traits->machine));
      }
      if (const Crt* crt = crt_of(*traits)) summary.crts.emplace(crt->name);
      if (traits->is_opaque()) summary.crts.emplace("unknown");
      if (!traits->imported_dll.empty()) summary.dlls.insert(traits->imported_dll);
    }
    summaries.push_back(summary);
  }
  return summaries;
}

std::string describe(const FileSummary& summary, const Link& link) {
  std::vector<std::string> facts{summary.kind()};
  if (!summary.dlls.empty()) {
    facts[0] += " for " + join({summary.dlls.begin(), summary.dlls.end()}, " and ");
  }
  facts.insert(facts.end(), summary.machines.begin(), summary.machines.end());
  for (const std::string& crt : summary.crts) {
    facts.push_back(crt == "unknown" ? "C runtime unknown" : "/" + crt);
  }
  if (summary.crts.empty() && summary.dlls.empty()) facts.emplace_back("asks for no C runtime");
  if (summary.file->is_library()) {
    const std::string members = counted(summary.file->member_count(), "member");
    facts.push_back(link.assumes_every_member()
                        ? members
                        : std::to_string(summary.linked) + " of " + members + " linked");
  }
  return summary.file->name() + ": " + join(facts, ", ");
}

void print_report(const Link& link, const std::vector<FileSummary>& summaries,
                  const Verdict& verdict) {
  for (const FileSummary& summary : summaries) std::puts(describe(summary, link).c_str());
  std::puts("");
  print_diagnostics(verdict.diagnostics);
  const bool clean =
      std::all_of(verdict.diagnostics.begin(), verdict.diagnostics.end(),
                  [](const Diagnostic& found) { return found.severity == Severity::note; });
  if (!clean) return;
  const std::string subject =
      verdict.crt != nullptr ? " for a " + verdict.crt->flag() + " link" : "";
  std::printf("No problem found%s.\n", subject.c_str());
}

Json json_report(const Link& link, const std::vector<FileSummary>& summaries,
                 const Verdict& verdict) {
  Json files = Json::array();
  for (const FileSummary& summary : summaries) {
    files.push_back({{"path", summary.file->name()},
                     {"kind", summary.kind()},
                     {"machines", summary.machines},
                     {"crts", summary.crts},
                     {"dlls", summary.dlls},
                     {"members", summary.file->member_count()},
                     {"linked_members", summary.linked}});
  }
  const std::uint16_t machine = intended_machine(link);
  return {
      {"crt", verdict.crt != nullptr ? Json(std::string(verdict.crt->name)) : Json()},
      {"machine", machine != binary::kMachineAny ? Json(binary::machine_name(machine)) : Json()},
      {"files", files},
      {"link_options", verdict.link_options},
      {"diagnostics", verdict.diagnostics}};
}

}  // namespace

int audit_files(const AuditOptions& options) {
  LinkRules rules;
  rules.standalone = true;
  const Link link(given_arguments(options), rules);
  const std::vector<FileSummary> summaries = summarise(link);
  if (summaries.empty()) throw InputError("no object or library is among the arguments");
  if (link.units().empty()) {
    throw InputError(summaries[0].file->name() + ": an empty library, with nothing to audit");
  }

  Verdict verdict = judge(link, options);
  check_duplicates(link, verdict.diagnostics);
  check_opaque(link, verdict.diagnostics);
  drop_ignored(verdict.diagnostics, options.ignore);
  if (options.json) {
    print_json(json_report(link, summaries, verdict));
  } else {
    print_report(link, summaries, verdict);
  }
  return has_errors(verdict.diagnostics) ? kExitProblemFound : kExitFine;
}

}  // namespace cuweld::tool
