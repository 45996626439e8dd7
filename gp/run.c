#include "gp/run.h"

#include <math.h>
#include <string.h>

enum { POLISH_PERCENT = 40, SLOW_POLISH_PERCENT = 6, MOST_POLISH_EVALUATIONS = 20000 };

void run_join_parts(const Run *run, ChainBuilder *builder) {
  for (int opens = 1; opens >= 0; opens--)
    for (const Deme *part = run->demes + 1; part < run->demes + run->deme_count; part++)
      for (int i = 0; i < part->best.chain.count; i++)
        if (part->best.chain.links[i].opens == opens)
          chain_follow(builder, &part->best.chain.links[i], MATCH_SOURCE);
}

Survival run_survival(const Run *run) {
  return (Survival){.best_cost = run->hall.members->cost,
                    .penalty = run->space->fitness->length_penalty,
                    .line_price = run->space->line_price};
}

int64_t run_polish_share(const Run *run) {
  if (run->options.kind != SEARCH_GP) return 0;
  return run->options.evaluations * (run->space->fitness->is_slow ? SLOW_POLISH_PERCENT : POLISH_PERCENT) /
         100;
}

int64_t run_polish_evaluations(const Run *run) {
  int64_t left = run_evaluations_left(run), most = run->most_children - run->children;
  /* An evolution that ended early, on a stall, gets a finish in proportion. */
  if (left > run->space->scored.count) left = run->space->scored.count;
  if (left > MOST_POLISH_EVALUATIONS) left = MOST_POLISH_EVALUATIONS;
  return left < most ? left : most;
}

bool run_admit(Run *run, Arena *arena, const Individual *children, int count) {
  Survival survival = {.capacity = run->options.keep,
                       .per_order = 1 + run->options.keep / 8,
                       .by_whole_order = true,
                       .best_cost = INFINITY,
                       .penalty = run->space->fitness->length_penalty,
                       .line_price = run->space->line_price};
  Population old = run->hall;
  Individual *candidates = NEW_ARRAY(run->space->workers->young, Individual, old.count + count);
  if (old.count) memcpy(candidates, old.members, (size_t)old.count * sizeof *candidates);
  if (count) memcpy(candidates + old.count, children, (size_t)count * sizeof *candidates);
  run->hall = population_of(arena, candidates, old.count + count, &survival);
  return !old.count || run->hall.members->score < old.members->score * (1 - survival.penalty);
}

bool run_record(Run *run, const Individual *children, int count) {
  Generation row = {.evaluations = run->space->scored.count, .best_cost = run->hall.members->cost};
  Table nests = {0};
  int usable = 0;
  for (int i = 0; i < count; i++) {
    table_put(run->space->workers->young, &nests, children[i].nest, &children[i]);
    row.mean_length += (double)children[i].chain.count / count;
    if (isinf(children[i].cost)) continue;
    row.mean_cost += children[i].cost;
    usable++;
  }
  row.mean_cost = usable ? row.mean_cost / usable : row.best_cost;
  row.distinct_nests = (int)nests.count;
  PUSH(run->space->arena, run->history, row);
  const SearchOptions *options = &run->options;
  Worker *worker = run->space->workers;
  for (int i = 0; i < count && options->observe; i++)
    if (children[i].is_new)
      options->observe(options->progress_context, chain_program(worker->young, worker, children[i].chain),
                       children[i].cost);
  return !options->progress ||
         options->progress(options->progress_context, run->history.count, row.best_cost);
}
