#include "ast/flow/summary.h"

#include "ast/flow/effects.h"
#include "ast/flow/fatal.h"
#include "ast/flow/library.h"
#include "ast/variable_arrays.h"

enum { MAX_CALLEES = 256 };
/* Bytes for alignment, for a frame's saved and spilled registers, and for a library function with the dynamic
   linker below it. */
enum { OBJECT_PADDING = 64, FRAME_BYTES = 512, LIBRARY_STACK = 16 << 10 };

static const EffectSummary ANYTHING = {EFFECT_WRITES_MEMORY | EFFECT_SETS_ERRNO, UNBOUNDED_STACK};
/* The effects of a function that is being walked reach the caller of its outermost call. */
static const EffectSummary RECURSION = {0, UNBOUNDED_STACK};

typedef struct {
  const Function *function;
  EffectSummary summary;
} Callee;

typedef struct {
  void (*see)(const Node *node, void *context);
  void *context;
  Callee *callees;
  int callee_count, depth;
  bool enters_library;
  bool limits_arrays; /* of variable length, as a guard does */
} Walk;

static int64_t stack_sum(int64_t a, int64_t b) { return b >= UNBOUNDED_STACK - a ? UNBOUNDED_STACK : a + b; }

int64_t stack_with_object(int64_t bytes, const Type *type) {
  return type_is_variable_array(type) ? UNBOUNDED_STACK
                                      : stack_sum(stack_sum(bytes, type->size), OBJECT_PADDING);
}

static void add(EffectSummary *sum, EffectSummary part) {
  sum->effects |= part.effects;
  sum->stack_bytes = stack_sum(sum->stack_bytes, part.stack_bytes);
}

static EffectSummary summarize_library(Walk *walk, const Function *function) {
  LibraryFunction known = library_function(function);
  if (known.effect == LIBRARY_UNKNOWN) return ANYTHING;
  EffectSummary summary = {0};
  if (known.effect == LIBRARY_STORES || known.effect == LIBRARY_COPIES || known.effect == LIBRARY_FILLS ||
      known.effect == LIBRARY_ALLOCATES || known.effect == LIBRARY_FREES)
    summary.effects |= EFFECT_WRITES_MEMORY;
  if (known.sets_errno) summary.effects |= EFFECT_SETS_ERRNO;
  if (!library_is_builtin(function)) summary.effects |= EFFECT_CALLS_LIBRARY;
  walk->enters_library = true;
  return summary;
}

static void add_code(Walk *walk, const Node *code, EffectSummary *summary);

static EffectSummary summarize_function(Walk *walk, const Function *function) {
  if (function->is_from_system) return summarize_library(walk, function);
  for (int c = 0; c < walk->callee_count; c++)
    if (walk->callees[c].function == function) return walk->callees[c].summary;
  if (!function->body || walk->depth == MAX_CALL_DEPTH || walk->callee_count == MAX_CALLEES) return ANYTHING;
  Callee *callee = &walk->callees[walk->callee_count++];
  *callee = (Callee){function, RECURSION};
  EffectSummary summary = {.stack_bytes = FRAME_BYTES};
  if (function->is_replaceable) add(&summary, ANYTHING);
  if (function_is_interposable(function)) summary.effects |= EFFECT_CALLS_INTERPOSABLE;
  for (int p = 0; p < function->parameter_count; p++)
    summary.stack_bytes = stack_with_object(summary.stack_bytes, function->parameters[p]->type);
  walk->depth++;
  add_code(walk, function->body, &summary);
  walk->depth--;
  callee->summary = summary;
  return summary;
}

/* A local, a compound literal, or a struct that a call returns. */
static const Type *object_made_by(const Node *node) {
  if (node->kind == NODE_DECLARE) return var_is_automatic(node->var) ? node->var->type : NULL;
  bool is_literal = node->kind == NODE_CAST && node->kids[0]->kind == NODE_INIT_LIST;
  return is_literal || (node->kind == NODE_CALL && node->type->kind == TYPE_RECORD) ? node->type : NULL;
}

static void add_code(Walk *walk, const Node *code, EffectSummary *summary) {
  if (!code) return;
  if (walk->see) walk->see(code, walk->context);
  const Node *target = flow_target(code);
  if ((target && !flow_is_private(flow_owner(target))) ||
      (code->kind == NODE_DECLARE && !flow_is_private(code->var)))
    summary->effects |= EFFECT_WRITES_MEMORY;
  const Type *object = object_made_by(code);
  if (object && walk->limits_arrays && type_is_variable_array(object))
    summary->stack_bytes = stack_sum(summary->stack_bytes, LARGEST_VARIABLE_ARRAY + OBJECT_PADDING);
  else if (object)
    summary->stack_bytes = stack_with_object(summary->stack_bytes, object);
  bool is_unknown = code->kind == NODE_UNKNOWN && !declares_variable_arrays(code);
  if (is_unknown) add(summary, (EffectSummary){ANYTHING.effects});
  if (is_unknown && !code->target_count) add(summary, ANYTHING);
  for (int t = 0; t < code->target_count; t++) add(summary, summarize_function(walk, code->targets[t]));
  if (code->kind == NODE_CALL) add(summary, summarize_function(walk, code->function));
  int fatal = flow_fatal_branch(code);
  for (int k = 0; k < code->kid_count; k++) {
    int64_t bytes = summary->stack_bytes;
    add_code(walk, code->kids[k], summary);
    if (fatal && k == fatal) summary->stack_bytes = bytes;
  }
}

static EffectSummary summarize(const Node *code, Walk walk) {
  Callee callees[MAX_CALLEES];
  walk.callees = callees;
  EffectSummary summary = {0};
  add_code(&walk, code, &summary);
  if (walk.enters_library) summary.stack_bytes = stack_sum(summary.stack_bytes, LIBRARY_STACK);
  return summary;
}

EffectSummary summary_visit(const Node *code, void (*see)(const Node *node, void *context), void *context) {
  return summarize(code, (Walk){see, context});
}

int64_t stack_in_region(const Node *code) {
  return summarize(code, (Walk){.limits_arrays = true}).stack_bytes;
}

EffectSummary summary_of(const Node *code) { return summary_visit(code, NULL, NULL); }
