#include "loopir/lift/refills.h"

#include "ast/flow/effects.h"
#include "ast/flow/escape.h"
#include "loopir/lift/coverage.h"
#include "loopir/lift/lifter.h"
#include "loopir/lift/operations.h"

#include <string.h>

enum { ISL_OPERATIONS = 150000, MAX_REFERENCES = 400 };

typedef struct {
  Lifter *lifter;
  const Base *base;
  isl_ctx *context;
  LIST(Reference *) references;
  LIST(const Statement *) statements; /* of each reference */
  const Poly *object_bytes;
  Need *needs;
  LIST(Refill) refills;
  bool has_conditions;
} Finder;

/* References from `first` to just before `end`. */
typedef struct {
  int first, end;
} Run;

void note_base_name(Lifter *l, const Node *node, const Value *value) {
  if (!value->base || !value->base->node) return;
  bool loads = node->kind == NODE_MEMBER || node->kind == NODE_INDEX || node->op == OP_DEREFERENCE ||
               (node->kind == NODE_VAR && !variable_has_slot(variable_of(l, node->var)));
  bool decays = value->base->kind == ARRAY_MEMORY && node->kind == NODE_CAST &&
                node->kids[0]->type->kind == TYPE_ARRAY &&
                node_without_parens(node->kids[0])->kind == NODE_MEMBER;
  if ((loads || decays) && (l->frame || !node_equal(node, value->base->node)))
    value->base->has_other_names = true;
}

static const SourceLoop *loop_at(const Finder *f, int reference, int depth) {
  const SourceLoop *loop = f->statements.items[reference]->loop;
  while (loop && loop->depth > depth) loop = loop->parent;
  return loop && loop->depth == depth ? loop : NULL;
}

static const Path *body_path(const Lifter *l, const SourceLoop *loop) {
  const RawLoop *raw = l->loops.items;
  while (raw->loop != loop) raw++;
  return raw->path;
}

/* A quick look: it starts with a store or holds a list, at the same place in all iterations of some loop. */
static bool may_be_refilled(const Finder *f, Run run, const SourceLoop *loop) {
  const Reference *first = f->references.items[run.first];
  bool repeats = false;
  for (const Path *link = body_path(f->lifter, loop); link; link = link->parent)
    repeats |= link->counter && !poly_mentions(first->address.poly, link->counter);
  bool appends = false;
  for (int r = run.first; r < run.end; r++) appends |= f->references.items[r]->filled != NULL;
  return repeats && (!first->reads || appends);
}

static bool add_refill(Finder *f, Run run, const SourceLoop *loop) {
  Lifter *l = f->lifter;
  if (!may_be_refilled(f, run, loop)) return false;
  if (!f->context) f->context = sets_context_new(ISL_OPERATIONS);
  Coverage coverage = {l, f->context, f->references.items + run.first, run.end - run.first, f->object_bytes};
  if (!coverage_of_reads(&coverage, body_path(l, loop))) return false;
  Refill refill = {loop, .condition_count = coverage.conditions.count};
  for (int c = 0; c < refill.condition_count; c++)
    if (!to_affine(l, coverage.conditions.items[c], &refill.conditions[c])) return false;
  for (const SourceLoop *outer = loop; outer; outer = outer->parent)
    if (coverage_by_last_iteration(&coverage, body_path(l, outer)))
      refill.last_writes_all |= bit(outer->depth);
  f->needs = need_both(l, f->needs, coverage.needs);
  f->has_conditions |= refill.condition_count > 0;
  PUSH(l->arena, f->refills, refill);
  return true;
}

/* Finds the innermost loops at `depth` or deeper. Returns whether they hold all of the run. */
static bool add_refills(Finder *f, Run run, int depth) {
  bool is_complete = true;
  for (Run part = {run.first, run.first}; part.end < run.end; part.first = part.end) {
    const SourceLoop *loop = loop_at(f, part.first, depth);
    while (part.end < run.end && loop_at(f, part.end, depth) == loop) part.end++;
    int count = f->refills.count;
    if (loop && add_refills(f, part, depth + 1)) continue;
    f->refills.count = count;
    is_complete &= loop && add_refill(f, part, loop);
    if (!is_complete && depth) break;
  }
  return is_complete;
}

static int count_declarations(const Node *node, const char *name) {
  int count = node && node->kind == NODE_DECLARE && !strcmp(node->var->name, name);
  for (int k = 0; node && k < node->kid_count; k++) count += count_declarations(node->kids[k], name);
  return count;
}

/* Whether a size means the same where the region starts as where it stands. */
static bool is_lasting(const Lifter *l, const Node *size) {
  const Var *var = size->var;
  if (size->kind == NODE_CALL || size->kind == NODE_UNKNOWN || size->type->kind != TYPE_INTEGER) return false;
  if (var && var->storage == STORAGE_GLOBAL)
    return var->type->is_const && !count_declarations(l->around->function->body, var->name);
  if (var)
    return flow_is_private(var) && !table_get(&l->around->assigned, (uintptr_t)var) &&
           count_declarations(l->around->function->body, var->name) == (var->storage == STORAGE_LOCAL);
  for (int k = 0; k < size->kid_count; k++)
    if (!is_lasting(l, size->kids[k])) return false;
  return true;
}

static const Poly *allocated_bytes(Finder *f, const Node *call) {
  Lifter *l = f->lifter;
  const Node *body = l->around->function->body;
  if (node_contains(body, NODE_LABEL) ||
      span_has_directive(l->unit, (Span){call->where.begin, l->span.begin}))
    return NULL;
  const Poly *bytes = poly_constant(l->scratch, 1);
  for (int k = 0; k < call->kid_count; k++) {
    if (!is_lasting(l, call->kids[k])) return NULL;
    Value factor = settle_value(l, evaluate_value(l, call->kids[k]), call->kids[k]->type);
    bytes = poly_multiply(l->scratch, bytes, factor.poly);
    f->needs = need_both(l, f->needs, factor.needs);
  }
  return poly_is_invariant(bytes) ? bytes : NULL;
}

static const Poly *size_by_name(Lifter *l, const char *text, int64_t estimate) {
  Node *size = node_new(l->arena, estimate ? NODE_INTEGER : NODE_TEXT,
                        type_integer(l->unit->pointer_bytes, false), NULL, 0);
  size->name = text;
  size->is_symbolic = estimate != 0;
  size->value = estimate;
  int id = symbol_for(l, &(Value){.node = size});
  return id == NO_SYMBOL ? NULL : poly_symbol(l->scratch, id);
}

static bool can_be_measured(const Variable *variable) {
  const Var *var = variable->var;
  return !variable->is_inside && var->type->kind == TYPE_ARRAY && (var->type->size || var_is_automatic(var));
}

static const Poly *declared_bytes(Lifter *l, const Variable *variable) {
  const Var *var = variable->var;
  if (var->type->size && !var->type_may_change) return poly_constant(l->scratch, var->type->size);
  return can_be_measured(variable)
             ? size_by_name(l, arena_format(l->arena, "sizeof(%s)", var->name), var->type->size)
             : NULL;
}

static bool add_length(Lifter *l, Scratch *scratch, const Poly *elements) {
  Affine length;
  if (!poly_is_invariant(elements) || !to_affine(l, elements, &length)) return false;
  for (Affine *known = scratch->lengths; known < scratch->lengths + scratch->length_count; known++) {
    if (!affine_parallel(known, &length)) continue;
    if (length.constant > known->constant) *known = length;
    return true;
  }
  if (scratch->length_count == MAX_SCRATCH_LENGTHS) return false;
  scratch->lengths[scratch->length_count++] = length;
  return true;
}

/* The reads lie among the stores, so those are all that has to fit. */
static bool add_lengths_of_stores(Finder *f, Scratch *scratch) {
  Lifter *l = f->lifter;
  for (int r = 0; r < f->references.count; r++) {
    const Reference *store = f->references.items[r];
    if (store->reads) continue;
    const Poly *last = bound_of(l, store->address.poly, SIDE_HIGH, store->path, 0);
    if (!last || !proves(l, store->address.poly, store->path)) return false;
    int64_t unit = f->base->element->size, end = poly_constant_term(last) + store->size;
    const Poly *rest =
        poly_divide(l->scratch, poly_linear(l->scratch, 1, last, -poly_constant_term(last)), unit);
    if (!add_length(l, scratch, poly_linear(l->scratch, 1, rest, floor_quotient(end + unit - 1, unit))))
      return false;
    f->needs = need_both(l, f->needs, store->path->needs);
  }
  return true;
}

static void find_lengths(Finder *f, Scratch *scratch) {
  Lifter *l = f->lifter;
  const Type *element = f->base->element;
  const Variable *variable = f->base->variable;
  if (variable && !can_be_measured(variable)) return;
  bool has_rows = element->kind == TYPE_ARRAY;
  if (!has_rows && element->size && add_lengths_of_stores(f, scratch)) return;
  scratch->length_count = 0;
  if (variable) {
    const char *name = variable->var->name,
               *text = arena_format(l->arena, "(sizeof %s / sizeof *%s)", name, name);
    add_length(l, scratch, size_by_name(l, text, variable->var->type->length));
  } else if (!has_rows && element->size) {
    add_length(l, scratch, poly_divide(l->scratch, f->object_bytes, element->size));
  }
}

/* Whether the region's accesses lose something that the references tell. */
static bool is_intricate(const Finder *f) {
  const Variable *variable = f->base->variable;
  if (variable && variable->var->is_address_taken && variable->var->type->kind != TYPE_ARRAY) return true;
  for (int r = 0; r < f->references.count; r++) {
    const Reference *own = f->references.items[r];
    if (!own->node || own->is_blurred || (own->writes && !own->is_certain)) return true;
    for (int e = r - 1; e >= 0 && f->statements.items[e] == f->statements.items[r]; e--)
      if (own->reads && !f->references.items[e]->reads) return true;
  }
  return false;
}

static bool is_candidate(const Lifter *l, const Base *base) {
  for (int k = 0; k < l->loads.count; k++)
    if (l->loads.items[k]->address.base == base) return false;
  if (!base->is_written || base->has_other_names || l->around->options->no_privatize) return false;
  if (base->kind != ARRAY_VARIABLE) return base->kind == ARRAY_MEMORY;
  const Var *var = base->variable->var;
  /* The tree tells all about a scalar that only its name reaches. */
  return var->storage != STORAGE_THREAD &&
         (var->is_address_taken || var->type->kind == TYPE_ARRAY || var->type->kind == TYPE_RECORD);
}

static bool has_candidate_loop(const Finder *f) {
  for (int r = 0; r < f->references.count; r++) {
    const SourceLoop *loop = f->statements.items[r]->loop;
    if (loop && may_be_refilled(f, (Run){r, r + 1}, loop)) return true;
  }
  return false;
}

const Scratch *find_refills(Lifter *l, const Base *base) {
  if (l->has_failed || l->has_learned || !is_candidate(l, base)) return NULL;
  Finder f = {l, base};
  for (int s = 0; s < l->raw_statements.count; s++) {
    const RawStatement *raw = l->raw_statements.items[s];
    for (int r = 0; r < raw->references.count; r++) {
      if (raw->references.items[r]->address.base != base) continue;
      PUSH(l->scratch, f.references, raw->references.items[r]);
      PUSH(l->scratch, f.statements, &raw->statement);
    }
  }
  if (f.references.count > MAX_REFERENCES || !has_candidate_loop(&f)) return NULL;
  const Var *pointer = base->variable ? NULL : base->node->var;
  const Node *allocation = pointer ? flow_sole_allocation(l->around->function, pointer, l->span) : NULL;
  if (allocation) f.object_bytes = allocated_bytes(&f, allocation);
  if (base->variable) f.object_bytes = declared_bytes(l, base->variable);
  Scratch scratch = {.is_used_elsewhere = !add_refills(&f, (Run){0, f.references.count}, 0),
                     .is_allocated = allocation != NULL};
  if (f.context) operations_count_and_free(f.context, l->place);
  if (!f.refills.count || !(f.has_conditions || is_intricate(&f))) return NULL;
  scratch.refills = f.refills.items;
  scratch.refill_count = f.refills.count;
  find_lengths(&f, &scratch);
  commit_needs(l, f.needs);
  return COPY(l->arena, Scratch, &scratch);
}
