#include "emit/loops/sum.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Sum sum_atom(Arena *arena, const char *text, Magnitude magnitude) {
  Term term = {1, text, magnitude};
  return (Sum){COPY(arena, Term, &term), 1, 0};
}

Sum sum_add(Arena *arena, Sum a, int64_t factor, Sum b) {
  Term *terms = NEW_ARRAY(arena, Term, a.count + b.count);
  int count = a.count, kept = 0;
  for (int i = 0; i < a.count; i++) terms[i] = a.terms[i];
  for (int j = 0; j < b.count; j++) {
    int i = 0;
    while (i < count && strcmp(terms[i].text, b.terms[j].text) != 0) i++;
    if (i == count) terms[count++] = (Term){0, b.terms[j].text, b.terms[j].magnitude};
    terms[i].coefficient += factor * b.terms[j].coefficient;
  }
  for (int i = 0; i < count; i++)
    if (terms[i].coefficient) terms[kept++] = terms[i];
  return (Sum){terms, kept, a.constant + factor * b.constant};
}

Sum sum_scale(Arena *arena, int64_t factor, Sum a) { return sum_add(arena, sum_constant(0), factor, a); }

Magnitude sum_magnitude(Sum a) {
  Magnitude total = {0, fabs((double)a.constant)};
  for (int i = 0; i < a.count; i++) {
    total.slope += fabs((double)a.terms[i].coefficient) * a.terms[i].magnitude.slope;
    total.offset += fabs((double)a.terms[i].coefficient) * a.terms[i].magnitude.offset;
  }
  return total;
}

Magnitude magnitude_either(Magnitude a, Magnitude b) {
  return (Magnitude){fmax(a.slope, b.slope), fmax(a.offset, b.offset)};
}

static void print_term(Text *text, int64_t coefficient, const char *name) {
  if (text->length)
    text_add(text, coefficient < 0 ? " - " : " + ");
  else if (coefficient < 0)
    text_add(text, "-");
  if (!name || llabs(coefficient) != 1) text_format(text, "%lld%s", llabs(coefficient), name ? " * " : "");
  if (name) text_add(text, name);
}

const char *sum_print(Arena *arena, Sum a) {
  Text text = text_new(arena);
  for (int i = 0; i < a.count; i++)
    if (a.terms[i].coefficient > 0) print_term(&text, a.terms[i].coefficient, a.terms[i].text);
  bool constant_leads = !text.length && a.constant > 0;
  if (constant_leads) print_term(&text, a.constant, NULL);
  for (int i = 0; i < a.count; i++)
    if (a.terms[i].coefficient < 0) print_term(&text, a.terms[i].coefficient, a.terms[i].text);
  if (!text.length || (a.constant && !constant_leads)) print_term(&text, a.constant, NULL);
  return text.bytes;
}
