#include "loopir/lift/measured.h"

#include "ast/estimate.h"
#include "ast/node.h"
#include "ast/print.h"
#include "base/text.h"
#include "loopir/lift/lift.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* So that a profile's line is written in one piece. */
enum { LONGEST_NAME = 120 };

static bool knows_nothing(const void *context, const Node *node, double *value) {
  (void)context, (void)node, (void)value;
  return false;
}

const char *measured_name(Arena *arena, const Region *region, int parameter) {
  const Node *expression = region->parameters[parameter].value.expression;
  for (int i = 0; i < region->inspection_count; i++) {
    const Node *inspected = region->parameters[region->inspections[i].parameter].value.expression;
    if (node_mentions(expression, inspected->var)) return NULL;
  }
  const char *text = node_print(arena, region->unit, expression);
  if (!text || !isnan(estimate_value(expression, knows_nothing, NULL))) return NULL;
  Text name = text_new(arena);
  for (; *text; text++)
    if (!isspace((unsigned char)*text)) text_add_char(&name, *text);
  return name.length <= LONGEST_NAME ? name.bytes : NULL;
}

double measured_value(const Region *region, const char *name) {
  const LiftOptions *options = region->options;
  const MeasuredSize *best = NULL;
  for (int k = 0; options && k < options->measured_count; k++) {
    const MeasuredSize *size = &options->measured[k];
    /* A region's span may start earlier, with its pragmas. */
    bool is_around = span_holds(size->place, region->span.end - 1) &&
                     size->place.begin <= region->loops[0]->node->where.begin;
    if (is_around && !strcmp(size->name, name) && (!best || span_contains(best->place, size->place)))
      best = size;
  }
  return best ? best->value : NAN;
}

static bool mentions_given_size(const LiftOptions *options, const Node *node) {
  if (!node) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (mentions_given_size(options, node->kids[k])) return true;
  return given_size(options, node->macro) || (node->var && given_size(options, node->var->name)) ||
         (node->field && given_size(options, node->field->name));
}

double measured_parameter(Arena *arena, const Region *region, int parameter) {
  if (!region->options || !region->options->measured_count ||
      mentions_given_size(region->options, region->parameters[parameter].value.expression))
    return NAN;
  const char *name = measured_name(arena, region, parameter);
  return name ? measured_value(region, name) : NAN;
}
