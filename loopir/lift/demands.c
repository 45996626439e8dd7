#include "loopir/lift/demands.h"

#include "ast/flow/summary.h"
#include "ast/flow/thread_obstacle.h"

#include <string.h>

static const char IS_HOSTED[] = "__STDC_HOSTED__";
static const char IS_NO_SHARED_LIBRARY[] = "(!defined __PIC__ || defined __PIE__)";

static bool has_condition(const Region *region, const char *condition) {
  for (int c = 0; region && c < region->condition_count; c++)
    if (!strcmp(region->conditions[c], condition)) return true;
  return false;
}

static void add_condition(Arena *arena, Region *region, const char *condition) {
  if (has_condition(region, condition)) return;
  const char **conditions = NEW_ARRAY(arena, const char *, region->condition_count + 1);
  for (int c = 0; c < region->condition_count; c++) conditions[c] = region->conditions[c];
  conditions[region->condition_count++] = condition;
  region->conditions = conditions;
}

static bool is_shared_library(const Unit *unit) {
  return table_get(&unit->macros, hash_string("__PIC__")) &&
         !table_get(&unit->macros, hash_string("__PIE__"));
}

void demand_known_callees(Arena *arena, Region *region, const Region *replaced) {
  unsigned effects = 0;
  for (int r = 0; r < region->root_count; r++) effects |= summary_of(region->roots[r]).effects;
  if ((effects & EFFECT_CALLS_LIBRARY) || has_condition(replaced, IS_HOSTED))
    add_condition(arena, region, IS_HOSTED);
  /* In a shared library, such a call was lifted only because the flags rule interposition out. */
  bool may_be_interposed = (effects & EFFECT_CALLS_INTERPOSABLE) && !is_shared_library(region->unit);
  if (may_be_interposed || has_condition(replaced, IS_NO_SHARED_LIBRARY))
    add_condition(arena, region, IS_NO_SHARED_LIBRARY);
}

void demand_stack(RegionEdit *edit) {
  const Region *region = &edit->region;
  for (int s = 0; s < region->statement_count; s++) {
    int64_t bytes = stack_in_region(edit->statements[s].body);
    /* Those of other statements are in scope at the same time. One without a size becomes a buffer. */
    for (const Array *array = region->arrays; array < region->arrays + region->array_count; array++)
      if (array->is_temporary && array->variable && array->variable->type->size)
        bytes = stack_with_object(bytes, array->variable->type);
    for (Statement *form = &edit->statements[s]; form; form = statement_own_interior(edit->arena, form))
      form->stack_bytes = bytes;
  }
}

void demand_own_thread(RegionEdit *edit) {
  if (!unit_thread_obstacle(edit->region.unit)) return;
  for (int s = 0; s < edit->region.statement_count; s++)
    for (Statement *form = &edit->statements[s]; form; form = statement_own_interior(edit->arena, form))
      form->stays_on_thread = true;
}
