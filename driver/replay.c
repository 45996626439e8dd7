#include "driver/replay.h"

#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool range_has(LoopRange range, int number) { return range.first <= number && number <= range.last; }

/* Returns the text after `Lk`, or NULL. */
static char *read_anchor(char *text, int *number) {
  if (text[0] != 'L' || !isdigit((unsigned char)text[1])) return NULL;
  long value = strtol(text + 1, &text, 10);
  *number = value < INT_MAX ? (int)value : INT_MAX;
  return text;
}

/* Blanks out the end of each range, which leaves its anchor and keeps the columns of messages. */
static const char *take_ranges(Arena *arena, char *text, Script *script) {
  for (char *at = text; *at; at++) {
    LoopRange range = {0};
    char *dots = read_anchor(at, &range.first);
    char *end = dots && dots[0] == '.' && dots[1] == '.' ? read_anchor(dots + 2, &range.last) : NULL;
    if (!end) continue;
    if (range.last < range.first) return arena_format(arena, "the range %.*s is empty", (int)(end - at), at);
    memset(dots, ' ', (size_t)(end - dots));
    PUSH(arena, script->ranges, range);
  }
  return NULL;
}

const char *script_parse(Arena *arena, const char *text, Script *script) {
  *script = (Script){0};
  char *plain = arena_string(arena, text);
  const char *fault = take_ranges(arena, plain, script);
  if (fault) return fault;
  Diagnostics diagnostics = {.arena = arena};
  if (!program_parse(arena, plain, &script->program, &diagnostics)) return diagnostics.list.items[0].text;
  if (script->program.count && !step_is_anchor(script->program.steps[0]))
    return arena_format(arena,
                        "start with the loop to work on, as in 'L1 %s'; `loopgp analyze` numbers the loops",
                        program_print(arena, script->program));
  return NULL;
}

Program script_select(Arena *arena, const Script *script, LoopRange loops) {
  LIST(Step) steps = {0};
  bool is_selected = false;
  for (int k = 0; k < script->program.count; k++) {
    Step step = script->program.steps[k];
    if (step_is_anchor(step)) is_selected = range_has(loops, step.arguments.values[0]);
    if (is_selected) PUSH(arena, steps, step);
  }
  return (Program){steps.items, steps.count};
}

static bool ranges_equal(LoopRange a, LoopRange b) { return a.first == b.first && a.last == b.last; }

bool script_names_range(const Script *script, LoopRange loops) {
  for (int k = 0; k < script->ranges.count; k++)
    if (ranges_equal(script->ranges.items[k], loops)) return true;
  return false;
}

bool script_names_part_of(const Script *script, LoopRange loops) {
  for (int k = 0; k < script->ranges.count; k++) {
    LoopRange part = script->ranges.items[k];
    if (range_has(loops, part.first) && range_has(loops, part.last) && !ranges_equal(part, loops))
      return true;
  }
  return false;
}

const char *script_print(Arena *arena, Program program, LoopRange loops, bool names_range) {
  if (!names_range)
    return program.count ? program_print(arena, program) : arena_format(arena, "L%d", loops.first);
  /* The range is itself the anchor of its first loop. */
  while (program.count && step_is_anchor(program.steps[0]) &&
         program.steps[0].arguments.values[0] == loops.first)
    program = (Program){program.steps + 1, program.count - 1};
  return arena_format(arena, "L%d..L%d%s%s", loops.first, loops.last, program.count ? " " : "",
                      program_print(arena, program));
}

Replay replay(Arena *arena, const Nest *original, Program program, const Options *options,
              const Machine *machine) {
  StepOutcome *steps = NEW_ARRAY(arena, StepOutcome, program.count);
  /* A refusal's text may be in either arena, so both are the caller's. */
  Attempt attempt = search_attempt(machine, options->search.operators);
  attempt.arena = attempt.scratch = arena;
  const Nest *nest = program_run(attempt, program, original, steps);
  LIST(Step) effective = {0};
  for (int k = 0; k < program.count; k++)
    if (steps[k].status == STEP_APPLIED) PUSH(arena, effective, steps[k].solved);
  return (Replay){
      nest, {effective.items, effective.count}, steps, route_of(arena, original, steps, program.count)};
}
