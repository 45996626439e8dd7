/* The places in memory that one step of a register tile uses, and which of them are held in locals. */
#ifndef LOOPGP_EMIT_LOOPS_SLOTS_H
#define LOOPGP_EMIT_LOOPS_SLOTS_H

#include "emit/loops/emitter.h"

/* One place in memory, as one or more copies of the statements see it. */
typedef struct {
  const Reference *reference;
  int copy, uses;
  uint64_t key;
  Holding holding;
  bool has_lanes, is_written, is_surely_written, is_surely_touched, needs_load;
  const char *name;
} Slot;

typedef struct {
  Emitter *e;
  const FullBlocks *blocks;
  int leader, copy_count;
  int lane_count; /* 0 unless a jammed loop gives the lanes */
  Bits copied;    /* the depths of the other jammed loops */
  const char *lane_name;
  Sum lane;
  TestPlace test_place;
  LIST(Reference) references;
  bool *may_hold; /* by reference */
  LIST(Slot) slots;
  const char *row_name; /* if the copies are the iterations of a loop: its variable */
} Tile;

int tile_jam(const Tile *tile, int depth);
/* Copies are numbered in the order in which they run. */
int tile_copy_offset(const Tile *tile, int copy, int depth);
/* Fills `references`, `may_hold` and `slots`, but for their names. */
void slots_plan(Tile *tile);
/* The slot of the tile's reference number `index` in that copy, if it is held; else NULL. */
Slot *slot_held(const Tile *tile, int index, int copy);
/* Whether the copies differ only in their rows, and keep all that they write in locals. */
bool slots_form_rows(const Tile *tile);

/* register_tile.c: gives the jammed loops the values of that copy. */
void tile_enter_copy(const Tile *tile, int copy);
/* prefetch.c: for the end of a step, which has that number among the `length` of the inner loop. */
void put_prefetches(const Tile *tile, Sum step, Sum length);

#endif
