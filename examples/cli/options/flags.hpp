// The flag types and the input flags that the subcommands share.
#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>

#include "options/exit_status.hpp"
#include "options/input_options.hpp"

namespace cli {

inline constexpr const char* input_group = "Reading DATA";

using FlagCallback = std::function<void(const std::string&)>;

CLI::Option* add_value_flag(CLI::App& app, const std::string& flag, const std::string& type_name,
                            const std::string& help, const FlagCallback& set_value);

/// `add_value` is called for each occurrence. Unlike CLI11's list options, it keeps a value such as `[body]`
/// intact.
CLI::Option* add_repeatable_flag(CLI::App& app, const std::string& flag, const std::string& type_name,
                                 const std::string& help, const FlagCallback& add_value);

/// A flag whose value is one of the names in `choices`.
template <class T>
CLI::Option* add_choice_flag(CLI::App& app, const std::string& flag, T& target,
                             const std::vector<std::pair<std::string, T>>& choices, const std::string& help) {
  std::string names;
  for (const auto& choice : choices) names += (names.empty() ? "" : "|") + choice.first;
  return add_value_flag(app, flag, names, help, [&target, choices, flag, names](const std::string& text) {
    const auto choice = std::ranges::find(choices, text, &std::pair<std::string, T>::first);
    if (choice == choices.end())
      throw UsageError(std::format("{} takes {}, not {}", flag, names, halfspace::quote_text(text)));
    target = choice->second;
  });
}

/// Throws `UsageError` unless `text` is a number in [min_value, max_value].
double parse_flag_number(const std::string& flag, const std::string& text, double min_value, double max_value,
                         bool is_integer);

/// `T` is a number or an optional number.
template <class T>
CLI::Option* add_number_flag(CLI::App& app, const std::string& flag, T& target, double min_value,
                             double max_value, const std::string& help) {
  using Number = decltype(std::optional(target))::value_type;
  constexpr bool is_integer = std::integral<Number>;
  return add_value_flag(
      app, flag, is_integer ? "N" : "NUMBER", help,
      [&target, flag, min_value, max_value](const std::string& text) {
        target = static_cast<Number>(parse_flag_number(flag, text, min_value, max_value, is_integer));
      });
}

CLI::Option* add_path_flag(CLI::App& app, const std::string& flag, std::filesystem::path& target,
                           const std::string& help);

/// Lists `options` under the heading `name` in the help.
void set_help_group(const char* name, std::initializer_list<CLI::Option*> options);

/// The flags of every subcommand that reads DATA.
void add_input_flags(CLI::App& app, InputOptions& options);

}  // namespace cli
