#include "apps/library/option_table.h"

#include "base/spelling.h"
#include "driver/models.h"
#include "driver/replay.h"
#include "report/report.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void loopgp_options_free(LoopgpOptions *options) {
  if (options) arena_free(options->arena);
}

const char *loopgp_options_set(LoopgpOptions *options, const char *name, const char *value) {
  const Option *option = option_find(name);
  if (!option) return option_unknown_message(options->arena, name);
  if (option->is_for_command_line)
    return arena_format(options->arena, "--%s belongs to the command line, not to the library", name);
  return option_set(options, option, value);
}

void loopgp_options_add_flag(LoopgpOptions *options, const char *flag) {
  PUSH(options->arena, options->input.flags, arena_string(options->arena, flag));
}

void loopgp_options_on_progress(LoopgpOptions *options, LoopgpProgressCallback callback, void *context) {
  options->progress = callback;
  options->progress_context = context;
}

void loopgp_options_set_fitness(LoopgpOptions *options, LoopgpFitnessCallback callback, void *context) {
  options->fitness.model = callback ? MODEL_CALLBACK : 0;
  options->fitness.callback = callback;
  options->fitness.callback_context = context;
}

const Option *option_find(const char *name) {
  for (int k = 0; option_at(k); k++)
    if (strcmp(option_at(k)->name, name) == 0) return option_at(k);
  return NULL;
}

const Option *option_find_letter(char letter) {
  for (int k = 0; letter && option_at(k); k++)
    if (option_at(k)->letter == letter) return option_at(k);
  return NULL;
}

const char *option_set(Options *options, const Option *option, const char *value) {
  if (option->value && !value)
    return arena_format(options->arena, "--%s needs a value: %s", option->name, option->value);
  const char *fault = option->set(options, option, value);
  if (!fault)
    PUSH(options->arena, options->settings,
         (Setting){option, value ? arena_string(options->arena, value) : NULL});
  return fault ? arena_format(options->arena, "--%s: %s", option->name, fault) : NULL;
}

const char *option_unknown_message(Arena *arena, const char *spelling) {
  const char *name = spelling + strspn(spelling, "-");
  Spelling guess = spelling_of(name, strlen(name));
  /* With one dash it is more likely a compiler's flag, such as -Wall. */
  for (int k = 0; name != spelling + 1 && option_at(k); k++) spelling_consider(&guess, option_at(k)->name);
  if (guess.nearest)
    return arena_format(arena, "unknown option '%s'; did you mean '--%s'?", spelling, guess.nearest);
  return arena_format(arena, "unknown option '%s'; see --help, and put compiler flags after --", spelling);
}

const char *option_choices(Arena *arena, const Option *option, const char *separator) {
  Text text = text_new(arena);
  for (int k = 0; option->choice(k); k++) text_format(&text, "%s%s", k ? separator : "", option->choice(k));
  return text.bytes;
}

static void *field_of(Options *options, const Option *option) { return (char *)options + option->field; }

/* Accepts 1000000 and 1e6 alike. */
static bool read_integer(const char *text, int64_t *value) {
  char *end = NULL;
  errno = 0;
  *value = strtoll(text, &end, 10);
  if (end == text || errno) return false;
  if (!*end) return true;
  double real = strtod(text, &end);
  if (*end || real != floor(real) || fabs(real) > 9e18) return false;
  *value = (int64_t)real;
  return true;
}

/* Without the spaces around each item, and without empty items. */
static Strings split_at_commas(Arena *arena, const char *list) {
  Strings items = {0};
  for (list += strspn(list, ", "); *list; list += strspn(list, ", ")) {
    size_t length = strcspn(list, ", ");
    PUSH(arena, items, arena_substring(arena, list, length));
    list += length;
  }
  return items;
}

static const char *find_choice(Arena *arena, const Option *option, const char *name, int *index) {
  Spelling guess = spelling_of(name, strlen(name));
  for (int k = 0; option->choice(k); k++) {
    if (strcasecmp(option->choice(k), name) == 0) {
      *index = k;
      return NULL;
    }
    spelling_consider(&guess, option->choice(k));
  }
  if (guess.nearest) return arena_format(arena, "unknown name '%s'; did you mean '%s'?", name, guess.nearest);
  return arena_format(arena, "unknown name '%s'; choose from %s", name, option_choices(arena, option, ", "));
}

const char *option_read_choices(Arena *arena, const Option *option, const char *list, Bits *chosen) {
  Strings names = split_at_commas(arena, list);
  for (int k = 0; k < names.count; k++) {
    int index = 0;
    const char *fault = find_choice(arena, option, names.items[k], &index);
    if (fault) return fault;
    *chosen |= bit(index);
  }
  return NULL;
}

const char *set_switch(Options *options, const Option *option, const char *value) {
  bool is_on = !value || strcmp(value, "true") == 0;
  if (!is_on && strcmp(value, "false") != 0) return "takes no value other than true or false";
  *(bool *)field_of(options, option) = is_on;
  return NULL;
}

const char *set_string(Options *options, const Option *option, const char *value) {
  if (!*value) return "the value is empty";
  *(const char **)field_of(options, option) = arena_string(options->arena, value);
  return NULL;
}

const char *set_integer(Options *options, const Option *option, const char *value) {
  int64_t number = 0;
  if (!read_integer(value, &number) || (double)number < option->least || (double)number > option->greatest)
    return arena_format(options->arena, "'%s' is not a whole number from %.0f to %.0f", value, option->least,
                        option->greatest);
  *(int64_t *)field_of(options, option) = number;
  return NULL;
}

const char *set_real(Options *options, const Option *option, const char *value) {
  char *end = NULL;
  double number = strtod(value, &end);
  if (end == value || *end || !(number >= option->least && number <= option->greatest))
    return arena_format(options->arena, "'%s' is not a number from %g to %g", value, option->least,
                        option->greatest);
  *(double *)field_of(options, option) = number;
  return NULL;
}

const char *set_choice(Options *options, const Option *option, const char *value) {
  return find_choice(options->arena, option, value, field_of(options, option));
}

const char *add_compiler_flag(Options *options, const Option *option, const char *value) {
  if (!*value) return "the value is empty";
  const char *flag = option->letter ? arena_format(options->arena, "-%c%s", option->letter, value)
                                    : arena_format(options->arena, "-%s=%s", option->name, value);
  PUSH(options->arena, options->input.flags, flag);
  return NULL;
}

const char *add_functions(Options *options, const Option *option, const char *value) {
  (void)option;
  Strings names = split_at_commas(options->arena, value);
  for (int k = 0; k < names.count; k++) PUSH(options->arena, options->input.functions, names.items[k]);
  return names.count ? NULL : "the value is empty";
}

const char *add_report(Options *options, const Option *option, const char *value) {
  (void)option;
  const ReportFormat *format = report_format_of_file(value);
  if (!format)
    return arena_format(options->arena, "cannot tell the format of '%s'; end its name in %s", value,
                        report_extensions(options->arena));
  options->output.keeps_details |= format->needs_details;
  PUSH(options->arena, options->command.reports, arena_string(options->arena, value));
  return NULL;
}

const char *add_sizes(Options *options, const Option *option, const char *value) {
  (void)option;
  Strings pairs = split_at_commas(options->arena, value);
  bool ok = pairs.count > 0;
  for (int k = 0; ok && k < pairs.count; k++) {
    const char *pair = pairs.items[k], *equals = strchr(pair, '=');
    int64_t size = 0;
    ok = equals && equals != pair && read_integer(equals + 1, &size);
    if (ok)
      PUSH(options->arena, options->fitness.sizes,
           (NamedSize){arena_substring(options->arena, pair, (size_t)(equals - pair)), size});
  }
  return ok ? NULL
            : arena_format(options->arena, "'%s' is not a name and a whole number, as in n=512", value);
}

const char *set_lines(Options *options, const Option *option, const char *value) {
  (void)option;
  char *end = NULL;
  long first = strtol(value, &end, 10), last = first;
  if (*end == ':' && isdigit((unsigned char)end[1])) last = strtol(end + 1, &end, 10);
  if (*end || first < 1 || last < first || last > INT_MAX)
    return arena_format(options->arena, "'%s' is not a range of lines, as in 10:25", value);
  options->input.first_line = (int)first;
  options->input.last_line = (int)last;
  return NULL;
}

const char *set_min_work(Options *options, const Option *option, const char *value) {
  (void)option;
  int64_t count = MIN_WORK_AUTO;
  if (strcmp(value, "auto") != 0 && (!read_integer(value, &count) || count < 0))
    return arena_format(options->arena, "'%s' is neither a count nor auto", value);
  options->freedom.min_work = count;
  return NULL;
}

const char *set_operators(Options *options, const Option *option, const char *value) {
  Bits allowed = 0;
  for (int k = 0; k < operator_count(); k++)
    if (operator_at(k)->is_move) allowed |= bit(k);
  const char *fault = option_read_choices(options->arena, option, value, &allowed);
  if (!fault) options->search.operators = allowed;
  options->search.names_operators |= !fault;
  return fault;
}

const char *set_program(Options *options, const Option *option, const char *value) {
  (void)option;
  Script script;
  const char *fault = script_parse(options->arena, value, &script);
  if (!fault) options->search.apply = arena_string(options->arena, value);
  return fault;
}

const char *option_file_fault(const char *path, const Diagnostics *faults) {
  if (!faults->error_count) return NULL;
  const Diagnostic *fault = faults->list.items;
  if (!fault->position.line) return arena_format(faults->arena, "%s: %s", path, fault->text);
  return arena_format(faults->arena, "%s:%d:%d: %s", path, fault->position.line, fault->position.column,
                      fault->text);
}
