#include "loopir/lift/configuration.h"

#include "base/text.h"
#include "loopir/lift/region_edit.h"
#include "loopir/lift/reliance.h"

static bool has_inexact_access(const Region *region) {
  for (const Statement *statement = region->statements;
       statement < region->statements + region->statement_count; statement++)
    for (int a = 0; a < statement->access_count; a++)
      if (!access_is_exact(region, &statement->accesses[a])) return true;
  return false;
}

static bool is_implied(const Reliance *r, const MacroPin *pin) {
  for (int p = 0; pin->kind == PIN_ANY_LITERAL && p < r->pins.count; p++)
    if (r->pins.items[p].macro == pin->macro && r->pins.items[p].kind != PIN_ANY_LITERAL) return true;
  return false;
}

static Region *configured(Reliance *r) {
  Arena *arena = r->arena;
  RegionEdit edit = region_edit_of(arena, r->region);
  Region *region = &edit.region;
  /* First, since the other pins may evaluate the macros. */
  region->pins = NULL;
  region->pin_count = 0;
  for (PinKind kind = PIN_ANY_LITERAL; kind <= PIN_CODE; kind++) {
    for (const MacroPin *pin = r->pins.items; pin < r->pins.items + r->pins.count; pin++) {
      if (pin->kind != kind || is_implied(r, pin)) continue;
      edit_add_pin(&edit, pin->test);
      region->pins_code |= kind == PIN_CODE;
    }
    if (kind == PIN_NUMBER_TYPE) region->number_pin_count = region->pin_count;
  }
  for (int p = 0; p < r->region->pin_count; p++) edit_add_pin(&edit, r->region->pins[p]);
  for (int c = 0; c < region->condition_count; c++) restate_add(&r->restater, region->conditions[c]);
  region->condition_count = r->restater.conditions.count;
  if (region->condition_count)
    region->conditions =
        COPY_ARRAY(arena, const char *, r->restater.conditions.items, region->condition_count);
  if (r->doubts_restrict && region->array_count) {
    Array *arrays = COPY_ARRAY(arena, Array, region->arrays, region->array_count);
    for (int a = 0; a < region->array_count; a++) arrays[a].is_restrict = false;
    region->arrays = arrays;
  }
  return COPY(arena, Region, region);
}

static Reliance traced(Reliance start) {
  Reliance r = start;
  reliance_trace(&r);
  if (!r.uses_literals) return r;
  start.fixes_literals = true;
  reliance_trace(&start);
  return start;
}

const char *configuration_summary(Arena *arena, const Unit *unit, const Function *function, Span span) {
  Reliance r = traced(
      (Reliance){arena, arena_new(), &(Region){unit, function, .span = span}, unit->preprocessing, true});
  Text text = text_new(arena);
  for (int c = 0; c < r.restater.conditions.count; c++)
    text_format(&text, "%s\n", r.restater.conditions.items[c]);
  for (int p = 0; p < r.pins.count; p++) text_format(&text, "%s\n", r.pins.items[p].macro->text);
  if (r.why.reason) text_add(&text, reason_name(r.why.reason));
  arena_free(r.scratch);
  return text.bytes;
}

Region *region_configure(Arena *arena, const Region *region, Refusal *why) {
  Reliance r =
      traced((Reliance){arena, arena_new(), region, region->unit->preprocessing, has_inexact_access(region)});
  if (r.why.reason && why) *why = r.why;
  Region *result = r.why.reason ? NULL : configured(&r);
  arena_free(r.scratch);
  return result;
}
