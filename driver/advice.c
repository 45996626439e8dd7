#include "driver/advice.h"

#include "ast/node.h"
#include "driver/job.h"
#include "driver/models.h"
#include "driver/remedies.h"
#include "driver/result.h"

#include <stdlib.h>
#include <string.h>

/* A trial's search need only find threads or a good loop order. The trials of one file are bounded by the
   nodes of their nests, each counted as at least TRIAL_NODES, and by their operations. */
enum { TRIAL_EVALUATIONS = 40, TRIAL_NODES = 250, FILE_NODES = 16000, FILE_OPERATIONS = 4000000 };

typedef struct {
  FunctionOutcome *function;
  LoopOutcome *loop;
} Case;

typedef struct {
  Outcome *outcome;
  Arena *arena;
  Table trials; /* the outcome of each that was run, by the hash of what it changed */
  int nodes_left;
  int64_t operations;
} Adviser;

static void free_outcome(void *outcome) { arena_free(((Outcome *)outcome)->arena); }

static const Node *nest_around(const FunctionOutcome *function, const LoopOutcome *loop) {
  while (loop->parent) loop = &function->loops.items[loop->parent - 1];
  return loop->node;
}

static Options options_for_trial(const Outcome *outcome, const Node *nest) {
  Options options = *outcome->options;
  options.input.first_line = source_position(outcome->source, nest->where.begin).line;
  options.input.last_line = source_position(outcome->source, nest->where.end - 1).line;
  options.output.only_predicts = true;
  options.output.explain = options.output.keeps_details = false;
  options.evidence.verify = options.evidence.tune = false;
  if (!options.search.evaluations || options.search.evaluations > TRIAL_EVALUATIONS)
    options.search.evaluations = TRIAL_EVALUATIONS;
  options.search.jobs = 1;
  options.search.checkpoints = NULL;
  options.search.start_count = 0;
  options.search.keeps_scored = false;
  options.search.objectives = 0;
  options.progress = NULL;
  if (model_at(options.fitness.model)->is_slow) options.fitness.model = 0;
  return options;
}

static const Outcome *run_trial(Adviser *adviser, const Trial *trial, const Function *original) {
  Outcome *result = outcome_new(&trial->options);
  arena_defer(adviser->arena, free_outcome, result);
  result->source = adviser->outcome->source;
  result->unit = &trial->unit;
  result->machine = adviser->outcome->machine;
  /* Sizes are traced from the callers, which know only the function itself. */
  const Function *function = trial->function.body == original->body ? original : &trial->function;
  PUSH(result->arena, result->functions, (FunctionOutcome){.function = function});
  adviser->operations += optimize_functions(result, NULL);
  return result;
}

static const char *try_remedy(Adviser *adviser, const Case *one, const Remedy *remedy) {
  const Outcome *outcome = adviser->outcome;
  const Node *nest = nest_around(one->function, one->loop);
  Trial *trial = NEW(adviser->arena, Trial);
  *trial = (Trial){adviser->arena, options_for_trial(outcome, nest),
                   *outcome->unit, *one->function->function,
                   nest,           one->loop};
  const char *advice = remedy->apply(trial);
  if (!advice) return NULL;
  uint64_t key = hash_mix(hash_mix(hash_string(advice), (uintptr_t)nest),
                          remedy->is_for_nest ? 0 : one->loop->why.where.begin);
  const Outcome *result = table_get(&adviser->trials, key);
  if (!result) {
    if (adviser->nodes_left <= 0 || adviser->operations >= FILE_OPERATIONS) return NULL;
    adviser->nodes_left -= node_size(nest) > TRIAL_NODES ? node_size(nest) : TRIAL_NODES;
    result = run_trial(adviser, trial, one->function->function);
    table_put(adviser->arena, &adviser->trials, key, result);
  }
  const LoopOutcome *after = &result->functions.items[0].loops.items[one->loop->number - 1];
  bool is_free = after->verdict == VERDICT_PARALLEL ||
                 (after->verdict == VERDICT_RESTRUCTURED && !after->why.reason && !remedy->needs_threads);
  return is_free ? advice : NULL;
}

static void advise_on_loop(Adviser *adviser, const Case *one) {
  Outcome *outcome = adviser->outcome;
  Reason reason = one->loop->why.reason;
  if (reason != REASON_NO_GAIN && one->loop->cycles < model_at(0)->negligible_cost) return;
  for (int k = 0; remedy_at(k) && !one->loop->advice; k++) {
    const char *advice = remedy_at(k)->reason == reason ? try_remedy(adviser, one, remedy_at(k)) : NULL;
    if (advice) one->loop->advice = arena_string(outcome->arena, advice);
  }
}

static int heaviest_first(const void *first, const void *second) {
  const Case *a = first, *b = second;
  if (a->loop->cycles != b->loop->cycles) return a->loop->cycles > b->loop->cycles ? -1 : 1;
  uint32_t here = a->loop->node->where.begin, there = b->loop->node->where.begin;
  return here != there ? (here > there) - (here < there) : a->loop->number - b->loop->number;
}

static bool wants_advice(const Options *options, const LoopOutcome *loop) {
  AdviceWanted wanted = options->output.advice;
  return loop->why.reason && loop->node->loop_number &&
         (wanted == ADVICE_ALL ||
          (wanted == ADVICE_FOR_SUMMARY && loop->why.reason == REASON_FLOAT_REDUCTION));
}

void advise(Outcome *outcome) {
  const Options *options = outcome->options;
  if (model_at(options->fitness.model)->is_for_size) return;
  Adviser adviser = {outcome, arena_new(), .nodes_left = FILE_NODES};
  LIST(Case) cases = {0};
  for (int f = 0; f < outcome->functions.count; f++) {
    FunctionOutcome *function = &outcome->functions.items[f];
    for (int k = 0; k < function->loops.count; k++)
      if (wants_advice(options, &function->loops.items[k]))
        PUSH(adviser.arena, cases, (Case){function, &function->loops.items[k]});
  }
  if (cases.count) qsort(cases.items, (size_t)cases.count, sizeof(Case), heaviest_first);
  for (int k = 0; k < cases.count; k++) advise_on_loop(&adviser, &cases.items[k]);
  arena_free(adviser.arena);
}

const char *advise_on_step(Arena *arena, const Outcome *outcome, const Nest *original, Program program,
                           const Replay *run, int index) {
  const Refusal *why = &run->steps[index].why;
  if (why->reason != REASON_NEEDS_EXPAND) return NULL;
  Step *steps = NEW_ARRAY(arena, Step, index + 2);
  memcpy(steps, program.steps, (size_t)index * sizeof(Step));
  steps[index] = (Step){operator_find("Expand", strlen("Expand"))};
  steps[index + 1] = program.steps[index];
  Replay trial = replay(arena, original, (Program){steps, index + 2}, outcome->options, &outcome->machine);
  return trial.steps[index + 1].status == STEP_APPLIED ? "apply Expand first" : NULL;
}
