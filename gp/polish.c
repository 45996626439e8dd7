/* The end of a search: a descent from the best program of each of several kernels. Evolution finds these, but
 * its ranking of them rests on sizes that it has tuned only by luck. */
#include "gp/descent.h"

enum { MOST_STARTS = 8 };

static const double JOINED_SHARE = 0.25;

static void polish_deme(Run *run, Deme *deme, int64_t evaluations) {
  Descent descent = {run, deme->focus, run->space->scored.count + evaluations};
  int count = deme->population.count;
  Individual *candidates = NEW_ARRAY(run->living, Individual, count + 1);
  for (int i = 0; i <= count; i++) candidates[i] = i ? deme->population.members[i - 1] : deme->best;
  Survival survival = run_survival(run);
  survival.capacity = MOST_STARTS;
  survival.per_order = survival.per_kernels = 1;
  Population starts = population_of(run->living, candidates, count + 1, &survival);
  for (int i = 0; i < starts.count; i++) {
    Individual end = descend(&descent, starts.members[i]);
    survival = run_survival(run);
    if (survival_score(&survival, &end) < survival_score(&survival, &deme->best)) deme->best = end;
  }
}

static void breed_union(const void *run, int index, ChainBuilder *builder, Individual *child) {
  (void)index, (void)child;
  run_join_parts(run, builder);
}

void run_polish(Run *run) {
  Descent whole = {run, ~(Bits)0, run->options.evaluations};
  if (run->space->fitness->is_slow) {
    descend_arguments(&whole, *run->hall.members);
    return;
  }
  whole.last_evaluation = run->space->scored.count + run_polish_evaluations(run);
  double worth = 0, evaluations = (double)run_polish_evaluations(run);
  if (run->deme_count > 1) evaluations *= 1 - JOINED_SHARE;
  for (int i = 0; i < run->deme_count; i++) worth += run->demes[i].worth;
  for (int i = 0; i < run->deme_count; i++)
    polish_deme(run, &run->demes[i], (int64_t)(evaluations * run->demes[i].worth / worth));
  if (run->deme_count > 1 && run->space->scored.count < whole.last_evaluation) {
    Individual joined;
    breed_children(run->space, &joined, 1, breed_union, run);
    run_admit(run, run->living, &joined, 1);
  }
  descend(&whole, *run->hall.members);
}
