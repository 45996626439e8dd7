#include "tests/random/draw.h"

#include <stdio.h>

enum { MOST_TRANSFORMATIONS = 7, PLACES_TRIED = 5, SMALL_ARGUMENT = 5 };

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

static Bits possible_operators(const State *state) {
  Cursor cursors[MAX_NEST_LOOPS];
  Bits possible = 0;
  for (int c = nest_loops(state->nest, cursors) - 1; c >= 0; c--)
    for (int index = 0; index < operator_count(); index++)
      if (!operator_at(index)->is_move && operator_at(index)->may_apply(&(State){state->nest, cursors[c]}))
        possible |= bit(index);
  return possible;
}

/* Favours those that only earlier steps made possible, as Jam does for Pack. */
static int next_operator(const Draw *draw) {
  Bits possible = possible_operators(&draw->state), enabled = possible & ~draw->possible_at_first;
  Bits choices = enabled && below(draw, 2) ? enabled : possible;
  int index = random_operator(draw, false);
  while (choices && !bits_has(choices, index)) index = random_operator(draw, false);
  return index;
}

/* Picks the operator first and then looks for a place, so that operators that seldom apply get their turn. */
static bool transform_somewhere(Draw *draw, const Region *region) {
  int index = next_operator(draw), count = draw->steps.count;
  State state = draw->state;
  for (int place = 0; place < PLACES_TRIED; place++) {
    if (place || below(draw, 2)) wander(draw, region);
    if (operator_at(index)->may_apply(&draw->state) && try_step(draw, random_step(draw, index))) return true;
    draw->state = state;
    draw->steps.count = count;
  }
  return false;
}

const Nest *draw_steps(Draw *draw, const Nest *nest) {
  const Region *region = nest_region(nest);
  draw->state = (State){nest};
  draw->possible_at_first = possible_operators(&draw->state);
  int wanted = below(draw, 1 + below(draw, MOST_TRANSFORMATIONS)) + (below(draw, 10) != 0);
  if (!try_step(draw, step_anchor(region->loops[0]->number))) return nest;
  for (int tries = 3 * wanted; tries > 0 && wanted > 0; tries--) wanted -= transform_somewhere(draw, region);
  return draw->state.nest;
}
