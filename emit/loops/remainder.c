/* The order of the iterations that fill no jammed block. */
#include "emit/loops/emitter.h"

static void move_last(Emitter *e, int statement, int position) {
  Axes *axes = &e->axes[statement];
  Axis moved = axes->items[position];
  for (int a = position; a < axes->count - 1; a++) axes->items[a] = axes->items[a + 1];
  axes->items[axes->count - 1] = moved;
  e->spaces[statement] = axes_space(e, statement);
}

/* No dependence joins two lanes, so their axis may run inside all later ones. */
Remainder remainder_open(Emitter *e, Bits run, int position) {
  if (!run) return (Remainder){0};
  int leader = bits_first(run);
  const LanePlan *lanes = &e->plan->lanes[leader];
  if (lanes->statements != run || (run & e->laneless)) return (Remainder){0};
  int loop = e->flat->places[leader].loops[lanes->depth];
  int axis = axes_find(&e->axes[leader], e->flat->loops[loop].tree->jam ? AXIS_POINT : AXIS_LOOP, loop);
  if (axis < position || axis == e->axes[leader].count - 1) return (Remainder){0};
  Remainder remainder = {run, e->axes[leader], NEW_ARRAY(e->scratch, isl_set *, MAX_STATEMENTS)};
  FOR_EACH_BIT (s, run) {
    remainder.spaces[s] = e->spaces[s];
    move_last(e, s, axis);
  }
  e->is_in_remainder = true;
  return remainder;
}

void remainder_close(Emitter *e, const Remainder *remainder) {
  FOR_EACH_BIT (s, remainder->run) {
    e->axes[s] = remainder->axes;
    e->spaces[s] = remainder->spaces[s];
  }
  e->is_in_remainder = false;
}
