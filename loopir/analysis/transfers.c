#include "loopir/analysis/transfers.h"

#include "ast/flow/effects.h"
#include "ast/node.h"

#include <string.h>

Bits access_counters(const Region *region, const Access *access) {
  Bits counters = 0;
  for (int d = 0; d < region->arrays[access->array].dimension_count; d++)
    counters |= affine_counters(&access->subscripts[d].low);
  return counters;
}

bool access_may_be_copied(const Body *body, int statement, const Access *access) {
  const Type *type = access->type;
  return access->node && access_is_exact(body->region, access) &&
         (type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT) && !type->is_enum &&
         !body->region->statements[statement].stays_on_thread &&
         body_access_may_move(body, statement, access);
}

/* Over the `kept` counters alone. */
static Affine renumbered(Affine a, Bits kept) {
  Affine result = a;
  memset(result.counter, 0, sizeof result.counter);
  FOR_EACH_BIT (k, kept) result.counter[bits_count(kept & bits_below(k))] = a.counter[k];
  return result;
}

static Access moving_access(Access access, Bits kept, const Node *node, bool writes) {
  for (int d = 0; d < MAX_DIMENSIONS; d++) {
    access.subscripts[d].low = renumbered(access.subscripts[d].low, kept);
    access.subscripts[d].high = renumbered(access.subscripts[d].high, kept);
  }
  access.node = node;
  access.writes = writes;
  access.reads = !writes;
  access.update = UPDATE_NONE;
  access.is_float_update = false;
  return access;
}

static bool project(const TransferRequest *r, Bits kept, Domain *projected) {
  const Domain *domain = &r->source->domain;
  isl_basic_set *set = sets_domain(r->isl, r->region->parameter_count, domain);
  for (int k = domain->depth - 1; k >= 0; k--)
    if (!bits_has(kept, k)) set = isl_basic_set_project_out(set, isl_dim_set, (unsigned)k, 1);
  *projected = (Domain){bits_count(kept & bits_below(domain->depth))};
  return sets_add_constraints(r->arena, isl_basic_set_remove_redundancies(set), projected);
}

/* New loops over the values that the source's `own` counters take. */
static bool add_loops(const TransferRequest *r, Bits kept, Bits own, Statement *transfer) {
  FOR_EACH_BIT (k, own) {
    SourceLoop *loop = COPY(r->arena, SourceLoop, statement_loop(r->source, k));
    loop->parent = transfer->loop;
    loop->depth = bits_count(kept & bits_below(k));
    loop->is_downward = false;
    if (!project(r, kept & bits_below(k + 1), &loop->domain)) return false;
    transfer->loop = loop;
  }
  return project(r, kept, &transfer->domain);
}

/* The lvalue, if it means the same outside the source's other loops. */
static const Node *movable_lvalue(const TransferRequest *r, Bits kept) {
  const Statement *source = r->source;
  const Node *lvalue = statement_resolve(r->arena, source, r->access->node);
  for (const SourceLoop *loop = source->loop; loop; loop = loop->parent)
    if (!bits_has(kept, loop->depth) && node_mentions(lvalue, loop->counter)) return NULL;
  for (const Access *other = source->accesses; other < source->accesses + source->access_count; other++) {
    const Array *array = &r->region->arrays[other->array];
    if (other->array != r->access->array && array->variable && array->is_temporary &&
        node_mentions(lvalue, array->variable))
      return NULL;
  }
  return flow_hides(source->body, lvalue) ? NULL : lvalue;
}

bool transfer_new(const TransferRequest *r, Statement *transfer) {
  Bits outer = r->around ? bits_below(r->around->depth + 1) : 0;
  Bits kept = outer | access_counters(r->region, r->access);
  const Node *lvalue = movable_lvalue(r, kept);
  *transfer = (Statement){r->around};
  if (!lvalue || !add_loops(r, kept, kept & ~outer, transfer)) return false;
  /* emit/ puts the copy's element in its place. */
  const Node *element = node_text(r->arena, r->access->type, r->label);
  Access accesses[] = {moving_access(*r->access, kept, lvalue, r->is_back),
                       moving_access(*r->copy, kept, element, !r->is_back)};
  transfer->body =
      r->is_back ? node_assignment(r->arena, lvalue, element) : node_assignment(r->arena, element, lvalue);
  transfer->accesses = COPY_ARRAY(r->arena, Access, accesses, COUNT_OF(accesses));
  transfer->access_count = COUNT_OF(accesses);
  return true;
}
