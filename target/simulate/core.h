/* One processor core, as both machines have it: what an instruction computes, and when. Instructions enter in
   order, at the machine's width and as far as its window allows, and start once their operands are ready. */
#ifndef LOOPGP_TARGET_SIMULATE_CORE_H
#define LOOPGP_TARGET_SIMULATE_CORE_H

#include "target/simulate/caches.h"
#include "target/simulate/run.h"

/* What all cores of a run share. */
typedef struct {
  Arena *arena;
  const Launch *launch;
  Execution *execution;
  Caches *caches;
  int levels;
  bool reduces_subscripts; /* their arithmetic is free, as a compiler's induction variables make it */
} Chip;

/* A register's value, and the cycle from which it can be used. */
typedef struct {
  uint64_t bits;
  double ready;
} Cell;

enum { RECENT_ACCESSES = 256 };

typedef struct {
  Chip *chip;
  int number;
  uint64_t frame, frame_of_team;
  double clock;  /* when the next instruction may enter */
  double finish; /* when all so far are done */
  double load_port, store_port, float_port, divider, bus;
  double *window; /* when each place in it becomes free */
  int window_at;
  double window_share;
  Cell stores[RECENT_ACCESSES];        /* addresses that were written, by their low bits */
  uint64_t addresses[RECENT_ACCESSES]; /* that each instruction used last, by its place */
} Core;

Chip *chip_new(Arena *arena, const Launch *launch);
void core_start(Core *core, Chip *chip, int number);
/* Of an instruction that accesses memory. */
uint64_t core_address(const Core *core, const Instruction *instruction, Cell a);
/* An absent operand is zero. An instruction that changes the flow of control only takes its time here. */
Cell core_execute(Core *core, const Instruction *instruction, Cell a, Cell b);
/* Lets the core idle until `time`. */
void core_wait(Core *core, double time);
/* Ends the run, unless it has ended. */
void chip_fail(Chip *chip, const Instruction *instruction, const char *text);

static inline bool chip_has_failed(const Chip *chip) { return chip->execution->why.text != NULL; }

#endif
