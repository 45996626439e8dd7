#include "driver/own_fitness.h"

#include "base/process.h"
#include "driver/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Just enough to break ties, for the original and for the shorter program. */
static const double TIE_BREAK = 1e-9;

typedef struct {
  Subject subject;
  const FitnessOptions *options;
  const char *folder; /* for a command */
  Words flags;
  Judgement as_written;

  pthread_mutex_t lock; /* for what follows */
  Arena *arena;
  Table costs; /* by nest */
  int failure_count;
  const char *failed_program, *failure; /* the shortest, so that no thread's timing picks it */
} OwnFitness;

static void release(void *data) {
  OwnFitness *own = data;
  pthread_mutex_destroy(&own->lock);
  arena_free(own->arena);
}

static Judgement judge(const OwnFitness *own, Arena *scratch, LoopgpState *candidate) {
  candidate->is_candidate = true;
  state_find_program(candidate);
  Judgement judgement = own->folder
                            ? judge_by_command(scratch, own->options, own->folder, own->flags, candidate)
                            : judge_by_callback(scratch, own->options, candidate);
  if (!judgement.failure && !(judgement.cost >= 0))
    judgement.failure =
        isnan(judgement.cost)
            ? "it gave no number"
            : arena_format(scratch, "it gave %g, but a cost cannot be negative", judgement.cost);
  if (judgement.failure) judgement.cost = INFINITY;
  return judgement;
}

static bool comes_before(const char *a, const char *b) {
  return strlen(a) != strlen(b) ? strlen(a) < strlen(b) : strcmp(a, b) < 0;
}

static void remember(OwnFitness *own, const LoopgpState *candidate, Judgement judgement) {
  pthread_mutex_lock(&own->lock);
  table_put(own->arena, &own->costs, candidate->key, COPY(own->arena, double, &judgement.cost));
  if (judgement.failure && (!own->failure_count++ || comes_before(candidate->program, own->failed_program))) {
    own->failed_program = arena_string(own->arena, candidate->program);
    own->failure = arena_string(own->arena, judgement.failure);
  }
  pthread_mutex_unlock(&own->lock);
}

static double program_cost(const Fitness *self, Arena *scratch, const Nest *nest, Program program) {
  OwnFitness *own = self->data;
  pthread_mutex_lock(&own->lock);
  const double *known = table_get(&own->costs, nest->hash);
  pthread_mutex_unlock(&own->lock);
  if (known) return *known;
  LoopgpState *candidate = state_new(&own->subject, (Route){nest, .program = program});
  Judgement judgement = judge(own, scratch, candidate);
  remember(own, candidate, judgement);
  state_release(candidate);
  return judgement.cost;
}

static double plan_only(const Fitness *self, Arena *scratch, const Nest *nest, Plan *plan) {
  const Fitness *planner = ((const OwnFitness *)self->data)->subject.machine_model;
  return planner->cost(planner, scratch, nest, plan);
}

static double cost_as_written(const Fitness *self, Arena *scratch, const Nest *nest) {
  (void)scratch, (void)nest;
  return ((const OwnFitness *)self->data)->as_written.cost;
}

static Subject subject_of_search(Arena *arena, const ModelInput *input) {
  Subject subject = subject_for(arena, input->outcome, input->original, input->loops, input->names_range);
  subject.fitness = subject.machine_model;
  /* Whoever runs a candidate wants its fast path, whatever the size. */
  subject.emit = input->emit;
  subject.emit.min_work = 0;
  subject.shown.unit = "cycles";
  subject.shown.cost_as_written = subject.fitness->serial_cost(subject.fitness, arena, input->original);
  return subject;
}

static void *end_run(Arena *arena, const ModelInput *input, const char *text, Refusal *why) {
  diagnose(&input->outcome->diagnostics, SEVERITY_ERROR, NULL, (Position){0}, "fitness-failed", "%s", text);
  input->outcome->status = LOOPGP_BAD_INPUT;
  return refuse(arena, why, REASON_LIMIT, nest_region(input->original)->span, "the fitness cannot be run");
}

const Fitness *own_fitness(Arena *arena, const ModelInput *input, Refusal *why) {
  const FitnessOptions *options = &input->options->fitness;
  OwnFitness *own = NEW(arena, OwnFitness);
  *own = (OwnFitness){subject_of_search(arena, input), options, .arena = arena_new()};
  pthread_mutex_init(&own->lock, NULL);
  arena_defer(arena, release, own);
  if (options->model != MODEL_CALLBACK) {
    CompileFlags flags;
    own->folder = scratch_folder_new(arena);
    if (!own->folder)
      return end_run(arena, input, arena_format(arena, "cannot make a temporary folder: %s", strerror(errno)),
                     why);
    if (driver_flags(arena, input->options, input->outcome->source->path, &flags, &(Diagnostics){arena}))
      words_append(arena, &own->flags, flags.flags, flags.flag_count);
  }
  LoopgpState *original = state_new(&own->subject, (Route){input->original});
  original->is_as_written = true;
  original->key = 0;
  own->as_written = judge(own, arena, original);
  state_release(original);
  if (own->as_written.cannot_start) return end_run(arena, input, own->as_written.failure, why);
  Fitness fitness = {.name = arena_format(arena, "own %016" PRIx64, options->command_hash),
                     .unit = "points",
                     .cost = plan_only,
                     .serial_cost = cost_as_written,
                     .required_gain = 1 + TIE_BREAK,
                     .length_penalty = TIE_BREAK,
                     .is_slow = true,
                     .data = own,
                     .program_cost = program_cost};
  return COPY(arena, Fitness, &fitness);
}

/* The count is only a note, since a search that resumes does not meet its earlier failures again. */
void own_fitness_finish(const Fitness *fitness, Outcome *outcome) {
  const OwnFitness *own = fitness->data;
  const Region *region = nest_region(own->subject.original);
  Position at = source_position(outcome->source, region->loops[0]->node->where.begin);
  if (own->as_written.failure)
    diagnose(&outcome->diagnostics, SEVERITY_WARNING, outcome->source->path, at, "fitness-failed",
             "the fitness failed on the nest as written, so any program with a cost beats it: %s",
             own->as_written.failure);
  if (own->failure_count)
    diagnose(&outcome->diagnostics, SEVERITY_NOTE, outcome->source->path, at, "fitness-failed",
             "the fitness failed on %d of %zu programs, such as '%s': %s", own->failure_count,
             own->costs.count, own->failed_program, own->failure);
}
