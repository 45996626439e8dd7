#include "driver/selection.h"

#include "base/spelling.h"
#include "base/text.h"

#include <string.h>

enum { MOST_LISTED_FUNCTIONS = 8 };

static void list_function(Text *names, int index, const char *name) {
  if (index < MOST_LISTED_FUNCTIONS) text_format(names, "%s%s", index ? ", " : "", name);
  if (index == MOST_LISTED_FUNCTIONS) text_add(names, ", ...");
}

/* Returns NULL after an error. */
static const Function *find_function(Outcome *outcome, const char *name) {
  Spelling guess = spelling_of(name, strlen(name));
  Text names = text_new(outcome->arena);
  for (int k = 0, listed = 0; k < outcome->unit->function_count; k++) {
    const Function *function = outcome->unit->functions[k];
    if (strcmp(function->name, name) == 0) return function;
    spelling_consider(&guess, function->name);
    if (function->loop_count) list_function(&names, listed++, function->name);
  }
  const char *advice = guess.nearest  ? arena_format(outcome->arena, "did you mean '%s'?", guess.nearest)
                       : names.length ? arena_format(outcome->arena, "those with loops are %s", names.bytes)
                                      : "it has none with loops";
  diagnose(&outcome->diagnostics, SEVERITY_ERROR, outcome->source->path, (Position){0}, "unknown-function",
           "the file defines no function '%s'; %s", name, advice);
  return NULL;
}

bool function_is_selected(const Outcome *outcome, const Function *function) {
  const Options *options = outcome->options;
  if (options->input.first_line &&
      (source_position(outcome->source, function->span.begin).line > options->input.last_line ||
       source_position(outcome->source, function->span.end).line < options->input.first_line))
    return false;
  for (int k = 0; k < options->input.functions.count; k++)
    if (strcmp(options->input.functions.items[k], function->name) == 0) return true;
  const Table *unused = options->input.unused_functions;
  return !options->input.functions.count && !(unused && table_get(unused, hash_string(function->name)));
}

/* A size may be named by an expression such as `grid->rows`, of which the first name must exist. */
static void warn_of_unknown_sizes(Outcome *outcome) {
  for (int k = 0; k < outcome->options->fitness.sizes.count; k++) {
    const char *size = outcome->options->fitness.sizes.items[k].name;
    const char *name = arena_substring(outcome->arena, size, strcspn(size, ".-[+*/("));
    if (*name && !table_get(&outcome->unit->names, hash_string(name)))
      diagnose(&outcome->diagnostics, SEVERITY_WARNING, outcome->source->path, (Position){0}, "unknown-size",
               "--param names '%s', which is not in the file", name);
  }
}

bool named_functions_exist(Outcome *outcome) {
  const Strings *names = &outcome->options->input.functions;
  for (int k = 0; k < names->count; k++)
    if (!find_function(outcome, names->items[k])) return false;
  return true;
}

bool select_functions(Outcome *outcome) {
  const Options *options = outcome->options;
  if (!named_functions_exist(outcome)) return false;
  if (options->input.first_line > outcome->source->line_count) {
    diagnose(&outcome->diagnostics, SEVERITY_ERROR, outcome->source->path, (Position){0}, "bad-lines",
             "--lines starts at line %d, past the end of the file", options->input.first_line);
    return false;
  }
  warn_of_unknown_sizes(outcome);
  for (int k = 0; k < outcome->unit->function_count; k++) {
    const Function *function = outcome->unit->functions[k];
    if (function->loop_count && function_is_selected(outcome, function))
      PUSH(outcome->arena, outcome->functions, (FunctionOutcome){.function = function});
  }
  return true;
}

bool block_is_selected(const Outcome *outcome, const MarkedBlock *block) {
  const InputOptions *input = &outcome->options->input;
  if (!block_touches(outcome->source, block, input->first_line, input->last_line)) return false;
  for (int k = 0; input->functions.count && k < outcome->unit->function_count; k++) {
    const Function *function = outcome->unit->functions[k];
    if (span_holds(function->span, block->span.begin)) return function_is_selected(outcome, function);
  }
  return !input->functions.count;
}

static bool check_one_function(Outcome *outcome) {
  if (outcome->functions.count == 1) return true;
  Text names = text_new(outcome->arena);
  for (int k = 0; k < outcome->functions.count; k++)
    list_function(&names, k, outcome->functions.items[k].function->name);
  if (names.length)
    diagnose(&outcome->diagnostics, SEVERITY_ERROR, outcome->source->path, (Position){0},
             "ambiguous-function", "--apply needs --function, since several functions have loops: %s",
             names.bytes);
  else
    diagnose(&outcome->diagnostics, SEVERITY_ERROR, outcome->source->path, (Position){0}, "unknown-loop",
             "--apply names a loop, but the selected code has none");
  return false;
}

bool script_fits_selection(Outcome *outcome, const Script *script) {
  if (!script->program.count) return true;
  if (!check_one_function(outcome)) return false;
  const Function *function = outcome->functions.items[0].function;
  for (int k = 0; k < script->program.count; k++) {
    const Step *step = &script->program.steps[k];
    int number = step->arguments.values[0];
    if (!step_is_anchor(*step) || (number >= 1 && number <= function->loop_count)) continue;
    diagnose(&outcome->diagnostics, SEVERITY_ERROR, outcome->source->path,
             source_position(outcome->source, function->span.begin), "unknown-loop",
             "'%s' has no loop L%d, its last is L%d; `loopgp analyze` numbers the loops", function->name,
             number, function->loop_count);
    return false;
  }
  return true;
}

static const RegionOutcome *rewritten_region_of(const FunctionOutcome *function, int number) {
  for (int k = 0; k < function->regions.count; k++) {
    const RegionOutcome *region = &function->regions.items[k];
    if (region->is_rewritten && region->loops.first <= number && number <= region->loops.last) return region;
  }
  return NULL;
}

void warn_of_unused_segments(Outcome *outcome, const Script *script) {
  if (!script->program.count) return;
  const FunctionOutcome *function = &outcome->functions.items[0];
  bool *is_told = NEW_ARRAY(outcome->arena, bool, function->loops.count + 1);
  for (int k = 0; k < script->program.count; k++) {
    int number = script->program.steps[k].arguments.values[0];
    if (!step_is_anchor(script->program.steps[k]) || number > function->loops.count || is_told[number] ||
        rewritten_region_of(function, number))
      continue;
    is_told[number] = true;
    const Refusal *why = &function->loops.items[number - 1].why;
    diagnose(&outcome->diagnostics, SEVERITY_WARNING, outcome->source->path,
             source_position(outcome->source, why->where.begin), reason_name(why->reason),
             "the steps at L%d did nothing: %s", number, why->text);
  }
  for (int k = 0; k < script->ranges.count; k++) {
    LoopRange range = script->ranges.items[k];
    const RegionOutcome *region = rewritten_region_of(function, range.first);
    if (region && (region->loops.first != range.first || region->loops.last != range.last))
      diagnose(&outcome->diagnostics, SEVERITY_WARNING, outcome->source->path,
               source_position(outcome->source, region->span.begin), "unknown-range",
               "no region has just the loops L%d..L%d, so their steps ran on L%d..L%d", range.first,
               range.last, region->loops.first, region->loops.last);
  }
}
