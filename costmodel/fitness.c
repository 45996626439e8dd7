#include "costmodel/fitness.h"

#include "costmodel/survey.h"

#include <math.h>

/* How many more lines a gain of ALIKE_COSTS pays for. One at guessed sizes may not be there at the real ones,
 * so it pays for fewer. */
enum { LINES_AT_KNOWN_SIZES = 32, LINES_AT_GUESSED_SIZES = 6 };

double fitness_line_price(const Fitness *fitness, const Nest *original) {
  if (!fitness->lines) return 0;
  int heaviest = body_heaviest(original->body, original->root->statements);
  int lines =
      has_guessed_size(nest_region(original), heaviest) ? LINES_AT_GUESSED_SIZES : LINES_AT_KNOWN_SIZES;
  return pow(ALIKE_COSTS, 1.0 / lines) - 1;
}

double price_of_lines(double line_price, int lines) { return pow(1 + line_price, lines); }

double fitness_required_gain(const Fitness *fitness, Arena *scratch, const Nest *original, const Nest *nest) {
  int added = fitness_lines(fitness, scratch, nest) - fitness_lines(fitness, scratch, original);
  return fitness->required_gain *
         price_of_lines(fitness_line_price(fitness, original), added > 0 ? added : 0);
}
