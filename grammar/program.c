#include "grammar/program.h"

#include "base/text.h"
#include "grammar/trail.h"

uint64_t step_hash(uint64_t hash, Step step) {
  hash = hash_mix(hash, (uint64_t)(step.op + 1) << 8 | (uint64_t)step.arguments.count);
  for (int i = 0; i < step.arguments.count; i++) hash = hash_mix(hash, (uint64_t)step.arguments.values[i]);
  return hash;
}

static void add_step(Text *text, Step step) {
  if (step_is_anchor(step)) {
    text_format(text, "L%d", step.arguments.values[0]);
    return;
  }
  text_add(text, operator_at(step.op)->name);
  for (int i = 0; i < step.arguments.count; i++)
    text_format(text, "%c%d", i ? ',' : '(', step.arguments.values[i]);
  if (step.arguments.count) text_add_char(text, ')');
}

const char *program_print(Arena *arena, Program program) {
  Text text = text_new(arena);
  for (int i = 0; i < program.count; i++) {
    if (i) text_add_char(&text, ' ');
    add_step(&text, program.steps[i]);
  }
  return text.bytes;
}

const char *step_print(Arena *arena, Step step) { return program_print(arena, (Program){&step, 1}); }

bool step_apply(Attempt *attempt, Step step, State *state) {
  attempt->arguments = step.arguments;
  if (!step_is_anchor(step)) return operator_at(step.op)->apply(attempt, state);
  Cursor cursor = {0};
  if (!nest_find_loop(state->nest, step.arguments.values[0], &cursor)) {
    refuse(attempt->arena, attempt->why, REASON_NOT_APPLICABLE, (Span){0}, "this nest has no loop L%d",
           step.arguments.values[0]);
    return false;
  }
  state->cursor = cursor;
  return true;
}

const Nest *program_run(Attempt attempt, Program program, const Nest *nest, StepOutcome *outcomes) {
  State state = {.nest = nest};
  Trail trail = {0};
  bool is_ours = true;
  for (int i = 0; i < program.count; i++) {
    StepOutcome outcome = {.status = STEP_ELSEWHERE, .solved = program.steps[i]};
    attempt.why = outcomes ? &outcome.why : NULL;
    if (step_is_anchor(outcome.solved)) {
      is_ours = step_apply(&attempt, outcome.solved, &state);
      if (is_ours) outcome.status = STEP_APPLIED;
    } else if (is_ours) {
      outcome.status = trail_apply(&trail, &attempt, outcome.solved, &state) ? STEP_APPLIED : STEP_REFUSED;
      if (outcome.status == STEP_APPLIED) outcome.solved.arguments = attempt.arguments;
    }
    outcome.after = state;
    if (outcomes) outcomes[i] = outcome;
  }
  return state.nest;
}

Route route_of(Arena *arena, const Nest *original, const StepOutcome *outcomes, int count) {
  LIST(Leg) legs = {0};
  LIST(Step) steps = {0};
  State state = {.nest = original};
  for (const StepOutcome *outcome = outcomes; outcome < outcomes + count; outcome++) {
    if (outcome->status == STEP_APPLIED && step_transforms(outcome->solved))
      PUSH(arena, legs, (Leg){state, outcome->solved, outcome->after.nest});
    if (outcome->status == STEP_APPLIED) PUSH(arena, steps, outcome->solved);
    state = outcome->after;
  }
  return (Route){original, legs.items, legs.count, {steps.items, steps.count}};
}
