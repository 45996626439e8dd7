#include "tests/support/lift.h"

#include "tests/support/parse.h"
#include "tests/support/unit.h"

static Lifted lift_all_text(Arena *arena, const char *c_source) {
  const Unit *unit = parse_text(arena, c_source);
  assert_true(unit->function_count > 0);
  return lift_function(arena, unit, unit->functions[unit->function_count - 1], NEW(arena, LiftOptions));
}

const Region *lift_text(Arena *arena, const char *c_source) {
  Lifted lifted = lift_all_text(arena, c_source);
  if (!lifted.regions.count)
    fail_msg("no region: %s", lifted.kept.count ? lifted.kept.items[0].why.text : "no loop");
  return lifted.regions.items[0];
}
