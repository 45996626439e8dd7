#include "tests/random/draw.h"

#include <stdio.h>
#include <string.h>

enum {
  MOST_TRANSFORMATIONS = 7,
  PLACES_TRIED = 5,
  RECIPES_TRIED = 2,
  PLACES_FOR_RECIPE = 16,
  SMALL_ARGUMENT = 5
};

/* Openings that chance would seldom find: their steps apply only first, or only after one another. */
static const char *const RECIPES[][4] = {
    {"Tile", "Skew"},    {"Tile", "Jam", "Pack"}, {"Jam", "Pack"},
    {"Shift", "Fusion"}, {"Distribute", "Shift"}, {"Inline", "Reuse"},
    {"Fold", "Reuse"},   {"Inline", "Fold"},      {"Overlap", "Fusion"},
    {"Assume", "Jam"},   {"Predicate", "Jam"},    {"Predicate", "Interchange", "Jam"},
};

/* Few nests allow these, so most programs for such a nest open with one. */
static const char *const RARE_RECIPES[][3] = {
    {"Panel", "Jam"}, {"Bulk", "Tile"}, {"Privatize", "Jam"}, {"Reuse", "Fold"}};

static int below(const Draw *draw, int count) {
  return (int)gsl_rng_uniform_int(draw->rng, (unsigned long)count);
}

const char *drawn_program(const Draw *draw) {
  return program_print(draw->arena, (Program){draw->steps.items, draw->steps.count});
}

/* Mostly small values, so that small inputs have full tiles and remainders. */
static Step random_step(const Draw *draw, int index) {
  const Operator *op = operator_at(index);
  int count = op->max_arguments, greatest = op->greatest;
  if (op->limits) op->limits(&draw->state, &count, &greatest);
  Step step = {index};
  if (count < 1 || greatest < op->least || below(draw, 4) == 0) return step;
  step.arguments.count = below(draw, 2) ? count : 1 + below(draw, count);
  int span =
      (greatest < SMALL_ARGUMENT || op->least > SMALL_ARGUMENT ? greatest : SMALL_ARGUMENT) - op->least + 1;
  for (int i = 0; i < step.arguments.count; i++) {
    int usual = op->usual_count ? op->usual[below(draw, op->usual_count)] : op->least;
    step.arguments.values[i] =
        below(draw, 6) == 0 && usual <= greatest ? usual : op->least + below(draw, span);
  }
  return step;
}

static bool try_step(Draw *draw, Step step) {
  PUSH(draw->arena, draw->steps, step);
  if (step_transforms(step)) printf("program %s\n", drawn_program(draw));
  if (step_apply(&draw->attempt, step, &draw->state)) return true;
  draw->steps.count--;
  return false;
}

static int random_operator(const Draw *draw, bool is_move) {
  for (;;) {
    int index = below(draw, operator_count());
    if (operator_at(index)->is_move == is_move) return index;
  }
}

static void wander(Draw *draw, const Region *region) {
  if (below(draw, 2)) try_step(draw, step_anchor(region->loops[below(draw, region->loop_count)]->number));
  for (int moves = below(draw, 4); moves > 0; moves--) try_step(draw, (Step){random_operator(draw, true)});
}

static Bits possible_operators(const State *state, Bits allowed) {
  Cursor cursors[MAX_NEST_LOOPS];
  Bits possible = 0;
  for (int c = nest_loops(state->nest, cursors) - 1; c >= 0; c--)
    for (int index = 0; index < operator_count(); index++)
      if (!operator_at(index)->is_move && operator_at(index)->may_apply(&(State){state->nest, cursors[c]}))
        possible |= bit(index);
  return possible & allowed;
}

/* Favours those that only earlier steps made possible, as Jam does for Pack. Returns -1 if none is. */
static int next_operator(const Draw *draw) {
  Bits possible = possible_operators(&draw->state, draw->attempt.allowed);
  Bits enabled = possible & ~draw->possible_at_first;
  Bits choices = enabled && below(draw, 2) ? enabled : possible;
  if (!choices) return -1;
  int index = random_operator(draw, false);
  while (!bits_has(choices, index)) index = random_operator(draw, false);
  return index;
}

/* The operator comes first and the place second, so that operators that seldom apply get their turn. */
static bool transform_somewhere(Draw *draw, const Region *region, int index, int places) {
  int count = draw->steps.count;
  State state = draw->state;
  for (int place = 0; place < places; place++) {
    if (place || below(draw, 2)) wander(draw, region);
    if (operator_at(index)->may_apply(&draw->state) && try_step(draw, random_step(draw, index))) return true;
    draw->state = state;
    draw->steps.count = count;
  }
  return false;
}

/* Returns how many of its steps applied. */
static int follow_recipe(Draw *draw, const Region *region, const char *const *names) {
  int applied = 0;
  for (; *names; names++) {
    int index = operator_find(*names, strlen(*names));
    if (bits_has(possible_operators(&draw->state, draw->attempt.allowed), index))
      applied += transform_somewhere(draw, region, index, PLACES_FOR_RECIPE);
  }
  return applied;
}

static int follow_rare_recipe(Draw *draw, const Region *region) {
  for (int r = 0; r < COUNT_OF(RARE_RECIPES); r++) {
    const char *first = RARE_RECIPES[r][0];
    if (bits_has(draw->possible_at_first, operator_find(first, strlen(first))) && below(draw, 3))
      return follow_recipe(draw, region, RARE_RECIPES[r]);
  }
  return 0;
}

const Nest *draw_steps(Draw *draw, const Nest *nest) {
  const Region *region = nest_region(nest);
  draw->state = (State){nest};
  draw->possible_at_first = possible_operators(&draw->state, draw->attempt.allowed);
  int wanted = below(draw, 1 + below(draw, MOST_TRANSFORMATIONS)) + (below(draw, 10) != 0);
  if (!try_step(draw, step_anchor(region->loops[0]->number))) return nest;
  int applied = follow_rare_recipe(draw, region);
  for (int tries = below(draw, 2) * RECIPES_TRIED; tries > 0 && !applied; tries--)
    applied = follow_recipe(draw, region, RECIPES[below(draw, COUNT_OF(RECIPES))]);
  wanted -= applied;
  for (int tries = 3 * wanted; tries > 0 && wanted > 0; tries--) {
    int index = next_operator(draw);
    wanted -= index >= 0 && transform_somewhere(draw, region, index, PLACES_TRIED);
  }
  return draw->state.nest;
}
