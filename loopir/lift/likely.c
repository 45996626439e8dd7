#include "loopir/lift/likely.h"

#include "ast/estimate.h"
#include "ast/flow/summary.h"
#include "ast/flow/words.h"
#include "ast/node.h"
#include "loopir/lift/lift.h"
#include "loopir/lift/measured.h"

#include <math.h>
#include <string.h>

enum { MAX_LOOKUPS = 200, MAX_CHAIN = 16 };

typedef struct {
  const Region *region;
  const double *assumed;
  int lookups;
  const Var *chain[MAX_CHAIN]; /* the variables whose values are being sought */
  int chain_length;
} Search;

/* Where an expression stands: in `function`, entered through `call` in `caller` if that is known. */
typedef struct Frame {
  Search *search;
  const Function *function;
  const Node *call;
  const struct Frame *caller;
  int depth; /* of calls */
} Frame;

/* With a `field`, that field of the struct that `node` is or points to. */
static double value_of(const Frame *frame, const Node *node, const Field *field);

static double named_size(const Search *search, const char *name) {
  const NamedSize *given = given_size(search->region->options, name);
  return given ? (double)given->value : NAN;
}

/* Gathers the largest of several values; fmax passes over those that are not known. */
typedef struct {
  const Frame *frame;
  const Var *variable;
  const Function *callee;
  int argument;
  const Field *field;
  double largest;
  bool is_stepped;
  double bound; /* of a loop that steps it */
} Gather;

static void gather(Gather *g, const Node *node, const Field *field) {
  if (node) g->largest = fmax(g->largest, value_of(g->frame, node, field));
}

static bool is_variable(const Node *node, const Var *variable) {
  return node_without_conversions(node)->var == variable;
}

/* The counter of a loop around the region is taken halfway. */
static void gather_counter(Gather *g, const Node *loop) {
  const Node *condition = loop->kids[1] ? node_without_conversions(loop->kids[1]) : NULL;
  if (!condition || condition->kind != NODE_BINARY || !is_variable(condition->kids[0], g->variable) ||
      !node_mentions(loop->kids[2], g->variable))
    return;
  g->bound = fmax(g->bound, value_of(g->frame, condition->kids[1], NULL));
  g->is_stepped = true;
}

static bool gather_definitions(const Node *node, void *context) {
  Gather *g = context;
  if (node->kind == NODE_DECLARE && node->var == g->variable) gather(g, node->kids[0], g->field);
  if (node->kind == NODE_FOR && !g->field) gather_counter(g, node);
  bool steps = (node->kind == NODE_UNARY && node->op >= OP_PRE_INCREMENT) || node->kind == NODE_ASSIGN;
  if (!steps) return true;
  const Node *target = node_without_parens(node->kids[0]);
  if (node->op != OP_NONE) {
    if (target->var == g->variable && !g->field) g->is_stepped = true;
  } else if (target->var == g->variable) {
    gather(g, node->kids[1], g->field);
  } else if (g->field && target->kind == NODE_MEMBER && !strcmp(target->field->name, g->field->name) &&
             is_variable(target->kids[0], g->variable)) {
    gather(g, node->kids[1], NULL);
  }
  return true;
}

static bool gather_arguments(const Node *node, void *context) {
  Gather *g = context;
  if (node->kind == NODE_CALL && node->function == g->callee && g->argument < node->kid_count)
    gather(g, node->kids[g->argument], g->field);
  return true;
}

static bool gather_results(const Node *node, void *context) {
  Gather *g = context;
  if (node->kind == NODE_RETURN) gather(g, node->kids[0], g->field);
  return node_is_statement(node);
}

/* Visits the functions whose text has `name`, which is much faster to find than a node. */
static void gather_from_file(Gather *g, const char *name, bool (*visit)(const Node *, void *)) {
  const Frame *frame = g->frame;
  const Unit *unit = frame->search->region->unit;
  for (int f = 0; f < unit->function_count; f++) {
    if (!words_in_span(unit->source->bytes, unit->functions[f]->span, name)) continue;
    Frame other = {frame->search, unit->functions[f], NULL, NULL};
    g->frame = &other;
    node_visit(other.function->body, visit, g);
    g->frame = frame;
  }
}

static double argument_value(const Frame *frame, const Var *parameter, const Field *field) {
  Gather g = {.frame = frame, .callee = frame->function, .field = field, .largest = NAN};
  while (g.argument < g.callee->parameter_count && g.callee->parameters[g.argument] != parameter)
    g.argument++;
  if (g.argument == g.callee->parameter_count) return NAN;
  if (frame->call)
    return g.argument < frame->call->kid_count ? value_of(frame->caller, frame->call->kids[g.argument], field)
                                               : NAN;
  gather_from_file(&g, g.callee->name, gather_arguments);
  return g.largest;
}

static double defined_value(const Frame *frame, const Var *variable, const Field *field) {
  if (variable->storage == STORAGE_PARAMETER) {
    double passed = argument_value(frame, variable, field);
    if (!isnan(passed) || !field) return passed;
  }
  Gather g = {.frame = frame, .variable = variable, .field = field, .largest = NAN, .bound = NAN};
  gather(&g, variable->initializer, field);
  if (variable->storage != STORAGE_GLOBAL)
    node_visit(frame->function->body, gather_definitions, &g);
  else if (!variable->type->is_const)
    gather_from_file(&g, variable->name, gather_definitions);
  if (g.is_stepped) return floor((g.largest + g.bound) / 2);
  /* A size that starts at zero gets its real value in some way that is not seen here. */
  return g.largest == 0 && variable->type->kind != TYPE_POINTER && !variable->type->is_const ? NAN
                                                                                             : g.largest;
}

static double variable_value(const Frame *frame, const Var *variable, const Field *field) {
  Search *search = frame->search;
  /* A pointer counts from the start of its array, so that a difference comes out right. */
  if (!field && variable->type->kind == TYPE_ARRAY) return 0;
  for (int c = 0; c < search->chain_length; c++)
    if (search->chain[c] == variable) return NAN;
  if (search->chain_length == MAX_CHAIN || search->lookups++ > MAX_LOOKUPS) return NAN;
  search->chain[search->chain_length++] = variable;
  double value = defined_value(frame, variable, field);
  search->chain_length--;
  return value;
}

static double result_value(const Frame *frame, const Node *call, const Field *field) {
  if (!call->function->body || frame->depth == MAX_CALL_DEPTH || frame->search->lookups++ > MAX_LOOKUPS)
    return NAN;
  Frame callee = {frame->search, call->function, call, frame, frame->depth + 1};
  Gather g = {.frame = &callee, .field = field, .largest = NAN};
  node_visit(call->function->body, gather_results, &g);
  return g.largest;
}

/* A designated initializer is an unknown node around its value, so the field is read from the text. */
static double initialized_value(const Frame *frame, const Node *list, const Field *field) {
  const char *bytes = frame->search->region->unit->source->bytes;
  const Type *record = list->type;
  for (int k = 0, position = 0; k < list->kid_count; k++, position++) {
    const Node *value = list->kids[k];
    if (value->kind == NODE_UNKNOWN && value->kid_count == 1) {
      Span designator = {value->where.begin, value->kids[0]->where.begin};
      for (int f = 0; f < record->field_count; f++)
        if (words_in_span(bytes, designator, record->fields[f].name)) position = f;
      value = value->kids[0];
    }
    if (position < record->field_count && !strcmp(record->fields[position].name, field->name))
      return value_of(frame, value, NULL);
  }
  return NAN;
}

static double chosen_value(const Frame *frame, const Node *node, const Field *field) {
  double condition = value_of(frame, node->kids[0], NULL);
  if (!isnan(condition)) return value_of(frame, node->kids[condition != 0 ? 1 : 2], field);
  double a = value_of(frame, node->kids[1], field), b = value_of(frame, node->kids[2], field);
  /* A known branch is a default size, unless it is as small as the clamp in `n > 0 ? n : 0`. */
  return (isnan(a) || isnan(b)) && !(fmax(a, b) > 2) ? NAN : fmax(a, b);
}

/* What the options or the caller of the search say about this very node. */
static double given_value(const Frame *frame, const Node *node) {
  const Search *search = frame->search;
  const Region *region = search->region;
  const char *name = node->var ? node->var->name : node->field ? node->field->name : node->name;
  double value = named_size(search, node->macro);
  if (isnan(value)) value = named_size(search, name);
  if (isnan(value) && node->kind == NODE_VAR && frame->function == region->function)
    value = measured_value(region, name);
  for (int p = 0; search->assumed && isnan(value) && p < region->parameter_count; p++)
    if (node_equal(node, region->parameters[p].value.expression)) value = search->assumed[p];
  return value;
}

/* Follows the nodes that hand a value on, be it a number or a struct. Returns false for any other. */
static bool trace_value(const Frame *frame, const Node *node, const Field *field, double *value) {
  switch (node->kind) {
  case NODE_VAR: *value = variable_value(frame, node->var, field); return true;
  case NODE_ASSIGN: *value = node->op == OP_NONE ? value_of(frame, node->kids[1], field) : NAN; return true;
  case NODE_CONDITIONAL: *value = chosen_value(frame, node, field); return true;
  case NODE_CALL: *value = result_value(frame, node, field); return true;
  default: return false;
  }
}

static double field_value(const Frame *frame, const Node *node, const Field *field) {
  double value = NAN;
  if (trace_value(frame, node, field, &value)) return value;
  if (node->kind == NODE_INIT_LIST) return initialized_value(frame, node, field);
  bool keeps_struct = node->kind == NODE_PAREN || node->kind == NODE_CAST || node->op == OP_ADDRESS ||
                      node->op == OP_DEREFERENCE;
  return keeps_struct ? field_value(frame, node->kids[0], field) : NAN;
}

static bool known_value(const void *context, const Node *node, double *value) {
  const Frame *frame = context;
  *value = given_value(frame, node) * estimate_unit(node->type);
  if (!isnan(*value)) return true;
  if (node->kind != NODE_MEMBER) return trace_value(frame, node, NULL, value);
  *value = field_value(frame, node->kids[0], node->field);
  return true;
}

static double value_of(const Frame *frame, const Node *node, const Field *field) {
  return field ? field_value(frame, node, field) : estimate_value(node, known_value, frame);
}

double likely_value(const Region *region, const Node *expression, const double *assumed) {
  Search search = {.region = region, .assumed = assumed};
  double value = value_of(&(Frame){&search, region->function, NULL, NULL}, expression, NULL);
  return fabs(value) < 0x1p64 ? trunc(value) : NAN;
}
