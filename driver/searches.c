#include "driver/searches.h"

#include "costmodel/nest_features.h"
#include "driver/replay.h"
#include "driver/size.h"

enum { OBJECTIVE_TIME, OBJECTIVE_SIZE, OBJECTIVE_MEMORY, OBJECTIVE_OBJECT, OBJECTIVE_COUNT };

const char *objective_name(int index) {
  static const char *const NAMES[OBJECTIVE_COUNT] = {"time", "size", "memory", "object"};
  return index < OBJECTIVE_COUNT ? NAMES[index] : NULL;
}

static double measure_lines(const void *model, Arena *scratch, const Nest *nest) {
  return fitness_lines(model, scratch, nest);
}

static double measure_memory(const void *machine, Arena *scratch, const Nest *nest) {
  return nest_buffer_bytes(scratch, machine, nest);
}

bool objectives_for(Arena *arena, const ModelInput *input, Fitness *fitness, Objectives *objectives) {
  Bits wanted = input->options->search.objectives;
  if (!wanted && input->options->search.kind == SEARCH_NSGA) wanted = bits_below(OBJECTIVE_OBJECT);
  FOR_EACH_BIT (k, wanted) {
    Objective *objective = &objectives->items[objectives->count++];
    *objective = (Objective){objective_name(k), fitness->unit};
    if (k == OBJECTIVE_SIZE)
      *objective = (Objective){objective->name, "lines", measure_lines,
                               fitness->lines ? fitness : machine_fitness(arena, input->machine)};
    if (k == OBJECTIVE_MEMORY)
      *objective = (Objective){objective->name, "bytes", measure_memory, input->machine};
    if (k == OBJECTIVE_OBJECT && !size_objective(arena, input, objective)) return false;
  }
  fitness->is_slow |= bits_has(wanted, OBJECTIVE_OBJECT);
  return true;
}

void searches_add(Outcome *outcome, const RegionOutcome *region, const RegionDetails *details,
                  bool names_range, const Objectives *objectives) {
  Arena *arena = outcome->arena;
  ScoredPrograms scored = details->search.scored;
  if (!scored.count) return;
  SearchRecord record = {.function = details->region->function->name,
                         .loops = region->loops,
                         .unit = arena_string(arena, region->cost_unit),
                         .objective_count = objectives->count};
  for (int k = 0; k < objectives->count; k++) {
    record.objectives[k].name = objectives->items[k].name;
    record.objectives[k].unit = arena_string(arena, objectives->items[k].unit);
  }
  for (const ScoredProgram *one = scored.items; one < scored.items + scored.count; one++)
    PUSH(arena, record.programs,
         (ProgramRecord){script_print(arena, one->program, region->loops, names_range), one->generation,
                         one->cost, one->point});
  if (objectives->count) record.front = pareto_front(arena, scored);
  for (int k = 0; k < record.front.count; k++)
    record.programs.items[record.front.items[k]].is_on_front = true;
  PUSH(arena, outcome->searches, record);
}
