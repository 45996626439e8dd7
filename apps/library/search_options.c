/* Setters for the options of the search engines. */
#include "apps/library/option_table.h"

#include "base/file.h"
#include "gp/search.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_GRAMMAR_FILE = 1 << 20 };

const char *set_count_or_none(Options *options, const Option *option, const char *value) {
  const char *fault = set_integer(options, option, value);
  int64_t *count = (int64_t *)((char *)options + option->field);
  if (!fault && !*count) *count = SEARCH_NONE;
  return fault;
}

const char *set_rate(Options *options, const Option *option, const char *value) {
  const char *fault = set_real(options, option, value);
  double *rate = (double *)((char *)options + option->field);
  if (!fault && *rate == 0) *rate = SEARCH_NONE;
  return fault;
}

static bool names_search(const Options *options) {
  for (int i = 0; i < options->settings.count; i++)
    if (options->settings.items[i].option == option_find("search")) return true;
  return false;
}

const char *set_grammar(Options *options, const Option *option, const char *value) {
  (void)option;
  Diagnostics faults = {options->arena};
  Text text = text_new(options->arena);
  if (file_read(value, LARGEST_GRAMMAR_FILE, &text, &faults))
    options->search.grammar = grammar_parse(options->arena, value, text.bytes, text.length, &faults);
  if (options->search.grammar && !names_search(options)) options->search.kind = SEARCH_GE;
  return option_file_fault(value, &faults);
}

const char *set_objectives(Options *options, const Option *option, const char *value) {
  Bits chosen = 0;
  const char *fault = option_read_choices(options->arena, option, value, &chosen);
  if (fault) return fault;
  if (bits_count(chosen) < 2)
    return arena_format(options->arena, "name at least two of %s",
                        option_choices(options->arena, option, ", "));
  options->search.objectives = chosen;
  if (!names_search(options) && !options->search.grammar) options->search.kind = SEARCH_NSGA;
  return NULL;
}

const char *set_export(Options *options, const Option *option, const char *value) {
  const char *dot = strrchr(file_name(value), '.');
  if (dot && strcasecmp(dot, ".tsv") != 0)
    return "it writes a table, so end the name in .tsv; --keep-scored puts the same in a JSON report";
  options->search.keeps_scored = true;
  return set_string(options, option, value);
}

const char *set_checkpoints(Options *options, const Option *option, const char *value) {
  const char *inside = arena_format(options->arena, "%s/.", value);
  if ((mkdir(value, S_IRWXU | S_IRWXG | S_IRWXO) && errno != EEXIST) || access(inside, W_OK))
    return arena_format(options->arena, "cannot use '%s' as a folder: %s", value, strerror(errno));
  return set_string(options, option, value);
}
