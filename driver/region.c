/* One region: from candidates, searched or given, to the first that passes every check. */
#include "driver/settings.h"

#include "ast/openmp.h"
#include "costmodel/versions.h"
#include "driver/advice.h"
#include "driver/callees.h"
#include "driver/evidence.h"
#include "driver/job.h"
#include "driver/models.h"
#include "driver/pasting.h"
#include "driver/searches.h"
#include "driver/size.h"
#include "loopir/analysis/description.h"
#include "loopir/analysis/exact.h"

#include <math.h>
#include <string.h>

typedef struct {
  Arena *arena;
  const Job *job;
  bool names_range;
  RegionOutcome *result;
  RegionDetails *details;
} RegionJob;

static Span first_loop_place(const RegionJob *work) {
  return work->job->function->loops.items[work->result->loops.first - 1].node->where;
}

static bool report_progress(void *context, int generation, double best_cost) {
  (void)best_cost;
  const RegionJob *work = context;
  const Job *job = work->job;
  if (!job->options->progress) return true;
  LoopgpProgress progress = {.path = job->outcome->source->path,
                             .function = job->function->function->name,
                             .line = source_position(job->outcome->source, work->result->span.begin).line,
                             .generation = generation,
                             .fraction = job->progress};
  if (job->outcome->status == LOOPGP_OK && !job->options->progress(job->options->progress_context, &progress))
    job->outcome->status = LOOPGP_CANCELLED;
  return job->outcome->status == LOOPGP_OK;
}

static bool must_gain(const RegionJob *work) {
  return !work->job->script && work->details->fitness->serial_cost;
}

static bool is_for_size(const RegionJob *work) {
  return model_at(work->job->options->fitness.model)->is_for_size;
}

static EmitOptions emit_options(const RegionJob *work, bool needs_gain) {
  const Options *options = work->job->options;
  if (is_for_size(work)) return size_emit_options(options);
  int64_t unset = needs_gain ? MIN_WORK_AUTO : 0;
  return (EmitOptions){
      .min_work = options->freedom.min_work == MIN_WORK_UNSET ? unset : options->freedom.min_work,
      .line_directives = options->output.line_directives,
      .stays_in_place = pasting_touches(work->job->outcome->pasting, work->job->function->function),
      .plain_if_unguarded = options->output.plain_if_unguarded,
      .keeps_headers = options->output.plain_if_unguarded && options->output.omits_openmp,
      .on_fast_path = options->output.on_fast_path};
}

/* Makes the program's nest the winner so far. A search's programs are run again just as --apply would run
   them, so that replaying them cannot give anything else. */
static Replay adopt(const RegionJob *work, Program program) {
  RegionDetails *details = work->details;
  Replay run =
      replay(work->arena, details->original, program, work->job->options, &work->job->outcome->machine);
  details->program = run.program;
  details->winner = run.nest;
  details->plan = (Plan){0};
  work->result->cost_after = fitness_cost(details->fitness, work->arena, run.route, &details->plan);
  if (work->job->options->output.omits_openmp)
    details->plan = (Plan){.vector_bytes = details->plan.vector_bytes};
  return run;
}

/* A fitness of the user's is asked once for each nest, though the answer may come from a checkpoint. */
static void adopt_candidate(const RegionJob *work, const Candidate *candidate) {
  adopt(work, candidate->program);
  if (work->details->fitness->program_cost) work->result->cost_after = candidate->cost;
}

/* What a message calls the region, as the subject of a verb in the singular. */
static const char *region_title(const RegionJob *work) {
  const RegionOutcome *result = work->result;
  const LoopOutcome *loops = work->job->function->loops.items;
  for (int number = result->loops.first + 1; number <= result->loops.last; number++)
    if (loops[number - 1].depth <= loops[result->loops.first - 1].depth)
      return arena_format(work->arena, "the run of loops L%d to L%d", result->loops.first,
                          result->loops.last);
  return result->loops.first == result->loops.last ? "the loop" : "the nest";
}

static bool refuse_small_gain(const RegionJob *work, Refusal *why, const char *how, double gain,
                              double required) {
  if (gain < 1.01)
    return refuse(work->arena, why, REASON_NO_GAIN, first_loop_place(work),
                  "no rewrite of %s is %s to be faster", region_title(work), how);
  return refuse(work->arena, why, REASON_NO_GAIN, first_loop_place(work),
                "the best rewrite of %s is %s to be only %.2f times as fast, and %.2f is required",
                region_title(work), how, floor(gain * 100) / 100, required);
}

static bool winner_shrinks(const RegionJob *work, Refusal *why) {
  const RegionOutcome *result = work->result;
  if (!isfinite(result->cost_after))
    return refuse(work->arena, why, REASON_NO_SAVING, first_loop_place(work),
                  "it cannot be rewritten without a run-time test or helpers");
  if (!must_gain(work) || result->cost_after < result->serial_cost) return true;
  return refuse(work->arena, why, REASON_NO_SAVING, first_loop_place(work),
                "the best program found gives %.0f bytes, against %.0f as written", result->cost_after,
                result->serial_cost);
}

static bool has_own_threads(const RegionJob *work) {
  const OmpDirective *directive = work->details->region->directive;
  return directive && directive->is_on;
}

static bool plan_has_threads(const Plan *plan) {
  for (int l = 0; l < MAX_NEST_LOOPS; l++)
    if (plan->loops[l].threads != THREADS_NONE) return true;
  return false;
}

static bool winner_gains(const RegionJob *work, Refusal *why) {
  if (is_for_size(work)) return winner_shrinks(work, why);
  const RegionOutcome *result = work->result;
  double required = fitness_required_gain(work->details->fitness, work->arena, work->details->original,
                                          work->details->winner);
  if (!isfinite(result->cost_after))
    return refuse(work->arena, why, REASON_LIMIT, first_loop_place(work), "the model cannot score the nest");
  /* At larger sizes or on more cores, nothing would make up for the threads that it takes away. */
  if (must_gain(work) && has_own_threads(work) && !plan_has_threads(&work->details->plan))
    return refuse(work->arena, why, REASON_NO_GAIN, first_loop_place(work),
                  "no rewrite of %s with threads is predicted to beat your directive", region_title(work));
  if (!must_gain(work) || (result->serial_cost > 0 && result->serial_cost >= required * result->cost_after))
    return true;
  if (work->details->fitness->program_cost)
    return refuse(work->arena, why, REASON_NO_GAIN, first_loop_place(work),
                  "the fitness gives the best program found %.10g, against %.10g as written",
                  result->cost_after, result->serial_cost);
  return refuse_small_gain(work, why, "predicted", result->serial_cost / result->cost_after, required);
}

/* By the machine model, whichever model has chosen the rewrite. */
static double cycles_as_written(const RegionJob *work, const Machine *machine) {
  const Fitness *fitness = machine_fitness(work->arena, machine);
  return fitness->serial_cost(fitness, work->arena, work->details->original);
}

static Prediction predict_original(const RegionJob *work) {
  const Machine *machine = &work->job->outcome->machine;
  CostWeights weights = *machine->weights;
  Machine roomy = *machine;
  roomy.weights = &weights;
  weights.first_tlb_entries = roomy.tlb_entries = INT32_MAX;
  for (int level = 0; level < CACHE_LEVELS; level++) roomy.caches[level].bytes = INT64_C(1) << 44;
  double cycles = cycles_as_written(work, machine);
  double threads = has_own_threads(work) ? machine->cores : 1;
  return (Prediction){cycles / threads, fmin(cycles, cycles_as_written(work, &roomy)) / threads,
                      weights.unknown_trips};
}

/* Where a premise fails, threads alone may still pay. */
static void add_second_nest(const RegionJob *work, EmitOptions *options) {
  const Outcome *outcome = work->job->outcome;
  const Fitness *fitness = machine_fitness(work->arena, &outcome->machine);
  const Nest *original = work->details->original;
  Replay run = replay(work->arena, original, (Program){0}, work->job->options, &outcome->machine);
  Plan *plan = NEW(work->arena, Plan);
  double cost = fitness_cost(fitness, work->arena, run.route, plan);
  double required = fitness_required_gain(fitness, work->arena, original, original);
  if (!plan_has_threads(plan) || fitness->serial_cost(fitness, work->arena, original) < required * cost ||
      !nest_check_exactly(work->arena, original, plan, &(Refusal){0}))
    return;
  options->second_nest = original;
  options->second_plan = plan;
}

static Versions small_versions(const RegionJob *work) {
  const RegionDetails *details = work->details;
  const Machine *machine = &work->job->outcome->machine;
  return versions_choose(work->arena,
                         &(VersionRequest){machine, details->original, details->winner, &details->plan,
                                           search_attempt(machine, work->job->options->search.operators)});
}

static bool write_winner(const RegionJob *work, Refusal *why) {
  const RegionDetails *details = work->details;
  RegionOutcome *result = work->result;
  const char *program = script_print(work->arena, details->program, result->loops, work->names_range);
  EmitOptions options = emit_options(work, must_gain(work));
  const OutputOptions *output = &work->job->options->output;
  if (options.min_work == MIN_WORK_AUTO && (!output->only_predicts || output->keeps_details))
    options.original = predict_original(work);
  if (nest_region(details->winner)->premise && plan_has_threads(&details->plan) &&
      !details->region->directive)
    add_second_nest(work, &options);
  if (options.min_work == MIN_WORK_AUTO && !output->only_predicts && !output->omits_openmp &&
      !output->plain_if_unguarded)
    options.versions = small_versions(work);
  if (output->only_predicts)
    result->rewrite.text = "";
  else if (!nest_check_exactly(work->arena, details->winner, &details->plan, why) ||
           !emit_rewrite(work->arena, details->winner, &details->plan, program, &options, &result->rewrite,
                         why))
    return false;
  work->details->emit = options;
  result->program = program;
  result->description =
      arena_format(work->arena, "%s%s", rewrite_describe(work->arena, details->winner, &details->plan),
                   versions_describe(work->arena, &result->rewrite.versions));
  result->is_rewritten = true;
  return true;
}

static RegionEnd write_best_candidate(const RegionJob *work) {
  const SearchResult *found = &work->details->search;
  for (int k = 0; k < found->best.count; k++) {
    /* The best candidate's failure is the one to tell. */
    Refusal later = {0}, *why = k ? &later : &work->result->why;
    adopt_candidate(work, &found->best.items[k]);
    if (winner_gains(work, why) && write_winner(work, why)) return REGION_REWRITTEN;
  }
  if (found->best.count > 1) adopt_candidate(work, found->best.items);
  return REGION_KEPT;
}

static void note_times(const RegionJob *work, const Tuning *tuning) {
  RegionOutcome *result = work->result;
  const SearchResult *found = &work->details->search;
  result->seconds_original = tuning->original_seconds;
  for (const Candidate *one = found->best.items; one < found->best.items + found->best.count; one++)
    PUSH(
        work->arena, result->tuned,
        (TunedProgram){script_print(work->arena, one->program, result->loops, work->names_range), one->cost});
  for (int k = 0; k < tuning->count; k++)
    result->tuned.items[tuning->fastest_first[k].candidate].seconds = tuning->fastest_first[k].seconds;
}

/* Under --tune the clock overrules the model, on which candidate wins and on whether it gains. */
static RegionEnd write_fastest_candidate(const RegionJob *work) {
  RegionOutcome *result = work->result;
  Tuning tuning = tune_candidates(work->arena, work->job->outcome, work->details);
  if (work->job->outcome->status != LOOPGP_OK) return REGION_UNUSABLE;
  if (!tuning.count) return write_best_candidate(work);
  note_times(work, &tuning);
  for (int k = 0; k < tuning.count; k++) {
    adopt_candidate(work, &work->details->search.best.items[tuning.fastest_first[k].candidate]);
    result->seconds_after = tuning.fastest_first[k].seconds;
    double gain = result->seconds_original / result->seconds_after;
    if (must_gain(work) && gain < MEASURED_GAIN) {
      refuse_small_gain(work, &result->why, "measured", gain, MEASURED_GAIN);
      break;
    }
    if (write_winner(work, &result->why)) return REGION_REWRITTEN;
  }
  return REGION_KEPT;
}

static void warn_of_search(const RegionJob *work, const SearchOptions *options, const SearchResult *found) {
  Outcome *outcome = work->job->outcome;
  Position position = source_position(outcome->source, first_loop_place(work).begin);
  if (found->checkpoint_problem)
    diagnose(&outcome->diagnostics, SEVERITY_WARNING, outcome->source->path, position, "checkpoint", "%s",
             found->checkpoint_problem);
  if (options->start_count && !found->starts_taken && !work->names_range)
    diagnose(&outcome->diagnostics, SEVERITY_NOTE, outcome->source->path, position, "cold-start",
             "no step of --start-from applies to %s", region_title(work));
  if (found->ties_arguments)
    diagnose(&outcome->diagnostics, SEVERITY_NOTE, outcome->source->path, position, "incomplete-search",
             "--evaluations is too low for every shape of tile, so only the best few programs got other than "
             "square ones");
  if (options->kind == SEARCH_EXHAUSTIVE && !found->is_complete && outcome->status == LOOPGP_OK)
    diagnose(
        &outcome->diagnostics, SEVERITY_WARNING, outcome->source->path, position, "incomplete-search",
        "the exhaustive search ran out of evaluations; raise --evaluations, or lower --max-length or --ops");
}

/* What isl does in a search depends on how its threads interleave, so the search's own count stands for it.
 */
static SearchResult search_within_budget(const RegionJob *work, const Fitness *fitness,
                                         SearchOptions options) {
  const RegionDetails *details = work->details;
  Effort *effort = work->job->effort;
  int64_t allowed = effort_for_search(*effort, work->job->weight, details->original);
  options.most_operations = allowed > 0 ? allowed : 1;
  _Atomic int64_t *operations = details->region->options->operations;
  int64_t before = *operations;
  SearchResult found = search(work->arena, details->original, fitness, &options);
  *operations = before;
  effort->search -= found.operations;
  return found;
}

static ModelInput model_input(const RegionJob *work) {
  const Job *job = work->job;
  return (ModelInput){
      job->options,        &job->outcome->machine, work->details->original,         job->outcome,
      work->result->loops, work->names_range,      emit_options(work, !job->script)};
}

static RegionEnd search_region(RegionJob *work) {
  const Job *job = work->job;
  RegionOutcome *result = work->result;
  if (must_gain(work) && result->serial_cost < model_at(job->options->fitness.model)->negligible_cost) {
    refuse(work->arena, &result->why, REASON_NO_GAIN, first_loop_place(work),
           "%s takes only about %.0f %s in all, too little to gain", region_title(work), result->serial_cost,
           result->cost_unit);
    return REGION_NEGLIGIBLE;
  }
  SearchOptions options = driver_region_search_options(job->options, &job->outcome->machine, work->details);
  options.progress = report_progress;
  options.progress_context = work;
  ModelInput input = model_input(work);
  if (job->options->search.objectives && input.emit.min_work == MIN_WORK_AUTO)
    input.emit.original = predict_original(work);
  Fitness fitness = *work->details->fitness;
  if (!objectives_for(work->arena, &input, &fitness, &options.objectives)) return REGION_UNUSABLE;
  SearchResult *found = &work->details->search;
  *found = search_within_budget(work, &fitness, options);
  warn_of_search(work, &options, found);
  searches_add(job->outcome, result, work->details, work->names_range, &options.objectives);
  if (!strcmp(fitness.name, "machine")) result->optimism = job->outcome->machine.weights->winner_optimism;
  result->evaluations = found->evaluations;
  result->history.items = found->history.items;
  result->history.count = found->history.count;
  if (job->outcome->status != LOOPGP_OK) return REGION_UNUSABLE;
  return job->options->evidence.tune ? write_fastest_candidate(work) : write_best_candidate(work);
}

static void warn_of_idle_step(const RegionJob *work, Program program, const Replay *run, int index) {
  Outcome *outcome = work->job->outcome;
  const StepOutcome *step = &run->steps[index];
  Span where = span_exists(step->why.where) ? step->why.where : first_loop_place(work);
  const char *advice = advise_on_step(work->arena, outcome, work->details->original, program, run, index);
  diagnose(&outcome->diagnostics, SEVERITY_WARNING, outcome->source->path,
           source_position(outcome->source, where.begin), reason_name(step->why.reason),
           "%s did nothing: %s%s%s", step_print(work->arena, step->solved), step->why.text,
           advice ? "; " : "", advice ? advice : "");
  Arena *lasting = outcome->arena;
  PUSH(lasting, work->result->refused_steps,
       (RefusedStep){index, step_print(lasting, step->solved), arena_string(lasting, step->why.text),
                     advice ? arena_string(lasting, advice) : NULL, step->why.reason});
}

static RegionEnd apply_script(const RegionJob *work) {
  Program program = script_select(work->arena, work->job->script, work->result->loops);
  Replay run = adopt(work, program);
  for (int k = 0; k < program.count; k++)
    if (run.steps[k].why.text && run.steps[k].status != STEP_APPLIED)
      warn_of_idle_step(work, program, &run, k);
  if (is_for_size(work) && !winner_shrinks(work, &work->result->why)) return REGION_KEPT;
  return write_winner(work, &work->result->why) ? REGION_REWRITTEN : REGION_KEPT;
}

/* The original runs on the user's threads. Either figure errs in its favour: perfect scaling, and the best
   plan for its own order if that shares out the same loop. */
static double cost_under_directive(const RegionJob *work) {
  const RegionOutcome *result = work->result;
  double scaled = result->serial_cost / work->job->outcome->machine.cores;
  bool is_alike = work->details->plan.loops[0].threads != THREADS_NONE;
  return is_alike && result->serial_cost > 0 ? fmax(scaled, result->cost_before) : scaled;
}

static bool prepare(const RegionJob *work, const Region *region) {
  RegionDetails *details = work->details;
  RegionOutcome *result = work->result;
  details->region = region;
  if (!emit_can_guard(work->arena, region, &result->why)) return false;
  details->original = nest_from_region(work->arena, region, &result->why);
  if (!details->original) return false;
  ModelInput input = model_input(work);
  const Fitness *fitness = model_at(input.options->fitness.model)->create(work->arena, &input, &result->why);
  if (!fitness) return false;
  details->fitness = fitness;
  result->cost_unit = fitness->unit;
  if (fitness->serial_cost)
    result->serial_cost = fitness->serial_cost(fitness, work->arena, details->original);
  adopt(work, (Program){0});
  result->cost_before = result->cost_after;
  if (has_own_threads(work) && !fitness->is_slow) result->serial_cost = cost_under_directive(work);
  if (must_gain(work))
    details->call_cycles =
        least_cycles_of_calls(work->arena, input.options, input.machine, details, result->loops.first);
  if (details->call_cycles > 0) result->serial_cost = fmin(result->serial_cost, details->call_cycles);
  return true;
}

RegionEnd optimize_region(Arena *arena, const Job *job, const Region *region, bool names_range,
                          RegionOutcome *result) {
  RegionJob work = {arena, job, names_range, result, NEW(arena, RegionDetails)};
  result->program = result->description = "";
  if (!report_progress(&work, 0, 0) || !prepare(&work, region)) return REGION_UNUSABLE;
  RegionEnd end = job->script ? apply_script(&work) : search_region(&work);
  const Model *model = model_at(job->options->fitness.model);
  if (model->finish) model->finish(work.details->fitness, job->outcome);
  if (end == REGION_REWRITTEN) result->why = (Refusal){0};
  if (end == REGION_UNUSABLE) return end;
  result->details = work.details;
  const Fitness *fitness = work.details->fitness;
  if (fitness->figures) {
    result->counts_serial = fitness->figures(fitness, arena, NULL);
    result->counts_after = fitness->figures(fitness, arena, work.details->winner);
  }
  return end;
}
