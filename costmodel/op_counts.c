#include "costmodel/op_counts.h"

#include "ast/flow/fatal.h"
#include "ast/flow/library.h"
#include "ast/flow/summary.h"
#include "ast/node.h"
#include "costmodel/inner_trips.h"
#include "loopir/analysis/square_roots.h"

#include <math.h>

enum { MAX_NODES = 20000, HEAVY_VOLUME = 100000, HEAVY_CYCLES = 1000000 };
enum { LEAST_VECTOR_TRIPS = 64, ROW_LANES = 4 };

typedef struct {
  Arena *arena;
  const CostWeights *w;
  const Body *body;
  const Statement *statement;
  int index; /* of the statement */
  OpCounts *ops;
  double volume; /* the most elements that one of its accesses spans */

  int call_depth, loop_depth, nodes;
  const CallChain *chain;
  bool has_unknown_trips, counts_by_volume; /* of the outermost inner loop and those in it */
  double opaque; /* the cycles of all that was seen, were it inside an inner loop */
} Reader;

/* What an expression's value depends on. */
typedef struct {
  Bits counters;
  bool is_pinned;
} Origin;

static void add_work(Reader *r, WorkKind kind, double count, Origin source) {
  static const double CYCLES[WORK_KIND_COUNT] = {0.5, 0.5, 4.5, 0.3, 1};
  r->opaque += CYCLES[kind] * count;
  if (r->loop_depth) return;
  if (r->call_depth) source = (Origin){~(Bits)0, true};
  for (int i = 0; i < r->ops->work.count; i++) {
    Work *work = &r->ops->work.items[i];
    if (work->kind != kind || work->counters != source.counters || work->is_pinned != source.is_pinned)
      continue;
    work->count += count;
    return;
  }
  PUSH(r->arena, r->ops->work, (Work){kind, count, source.counters, source.is_pinned});
}

static void add_opaque(Reader *r, double cycles, Origin source) {
  r->ops->vectorizes = false;
  add_work(r, WORK_OPAQUE, cycles, (Origin){source.counters, true});
}

static WorkKind kind_of_call(const Function *callee) {
  switch (library_function(callee).lowering) {
  case LOWERED_SQUARE_ROOT: return WORK_DIVIDE;
  case LOWERED_BITWISE: return WORK_INTEGER;
  default: return WORK_OPAQUE;
  }
}

/* The kind of the node's own operation, or WORK_KIND_COUNT for none. */
static WorkKind kind_of(const Node *node) {
  if (node->kind == NODE_CALL) return kind_of_call(node->function);
  if (node->kind == NODE_CONDITIONAL) return WORK_INTEGER;
  if (node->kind == NODE_CAST)
    return node->kids[0]->type && node->kids[0]->kid_count &&
                   (node->type->kind == TYPE_FLOAT || node->kids[0]->type->kind == TYPE_FLOAT)
               ? WORK_ADD
               : WORK_KIND_COUNT;
  bool computes = node->kind == NODE_BINARY || node->kind == NODE_ASSIGN || node->kind == NODE_UNARY;
  if (!computes || node->op == OP_NONE || node->op == OP_COMMA || node->op == OP_PLUS ||
      node->op == OP_ADDRESS || node->op == OP_DEREFERENCE)
    return WORK_KIND_COUNT;
  TypeKind type = node->kids[0]->type->kind;
  if ((type != TYPE_FLOAT && type != TYPE_COMPLEX) || node->kind == NODE_UNARY) return WORK_INTEGER;
  return node->op == OP_MUL ? WORK_MULTIPLY : node->op == OP_DIV ? WORK_DIVIDE : WORK_ADD;
}

static Origin read_node(Reader *r, const Node *node);

static double library_cycles(const Reader *r, const Function *callee) {
  LibraryFunction known = library_function(callee);
  if (known.effect == LIBRARY_COPIES || known.effect == LIBRARY_FILLS)
    return r->w->inner_loop_entry_cycles + r->volume / 4;
  return known.lowering == LOWERED_SHORT ? r->w->short_library_call_cycles : r->w->library_call_cycles;
}

/* One that may fail must stay a call, which sets errno. */
static void read_square_root(Reader *r, const Node *call) {
  r->ops->has_square_root = true;
  if (r->ops->vectorizes && !r->ops->has_failing_root)
    r->ops->has_failing_root = !square_root_is_safe(r->arena, r->body->region, r->statement, call, NULL);
}

static void read_call(Reader *r, const Node *node, Origin source) {
  const Function *callee = node->function;
  if (callee->body && r->call_depth < MAX_CALL_DEPTH) {
    /* No compiler inlines what another library may replace. */
    if (r->body->region->unit->modes.interposes && function_is_interposable(callee))
      add_opaque(r, r->w->short_library_call_cycles + node->kid_count, source);
    CallChain chain = {node, r->chain};
    r->call_depth++;
    r->chain = &chain;
    read_node(r, callee->body);
    r->chain = chain.caller;
    r->call_depth--;
    r->ops->vectorizes = false;
  } else {
    add_opaque(r, library_cycles(r, callee), source);
  }
}

/* As a call of the first function that the pointer may lead to. */
static void read_indirect_call(Reader *r, const Node *node, Origin source) {
  Node direct = {NODE_CALL, .type = node->type, node->kids + 1, node->kid_count - 1,
                 .function = node->targets[0]};
  add_opaque(r, r->w->branch_instructions, source);
  read_call(r, &direct, source);
}

static void read_operation(Reader *r, const Node *node, Origin source) {
  WorkKind kind = kind_of(node);
  if (kind == WORK_KIND_COUNT) return;
  const Type *type = node->kid_count ? node->kids[0]->type : node->type;
  if (kind == WORK_OPAQUE) {
    read_call(r, node, source);
  } else if (kind == WORK_INTEGER && (node->op == OP_DIV || node->op == OP_REM) &&
             node_without_conversions(node->kids[1])->kind != NODE_INTEGER) {
    add_opaque(r, r->w->integer_division_cycles, source);
  } else {
    bool is_wide = type->kind == TYPE_COMPLEX || type->size > 8;
    r->ops->vectorizes &= !is_wide;
    if (node->kind == NODE_CALL && kind == WORK_DIVIDE) read_square_root(r, node);
    source.is_pinned |= node->kind == NODE_CALL;
    double count = is_wide               ? (kind == WORK_ADD ? 2 : 6)
                   : kind != WORK_DIVIDE ? 1
                                         : (type->size == 4 ? 0.7 : 1) * (node->kind == NODE_CALL ? 1.9 : 1);
    add_work(r, kind, count, source);
  }
}

static double iteration_cycles(Reader *r, const Node *loop) {
  double before = r->opaque;
  r->opaque = 0;
  r->loop_depth++;
  for (int k = 0; k < loop->kid_count; k++) read_node(r, loop->kids[k]);
  r->loop_depth--;
  double iteration = fmax(r->opaque, r->w->least_inner_iteration_cycles);
  r->opaque = before;
  return iteration;
}

static double likely_trips(Reader *r, const Node *loop) {
  double trips = inner_trips(r->body, r->index, r->chain, loop);
  r->has_unknown_trips |= isnan(trips);
  if (isnan(trips)) return r->w->unknown_trips;
  /* A search or an iteration to convergence seldom reaches its limit. */
  return loop_may_end_early(loop) ? fmin(trips, sqrt(trips * r->w->unknown_trips)) : trips;
}

static double loop_cycles(Reader *r, const Node *loop) {
  if (r->counts_by_volume) return iteration_cycles(r, loop);
  double trips = likely_trips(r, loop);
  bool is_unrolled = r->loop_depth && trips <= MAX_SHORT_TRIPS;
  /* A row that a test keeps inside its statement still gets the compiler's vectors. */
  if (!r->chain && trips >= LEAST_VECTOR_TRIPS && !r->has_unknown_trips && loop_updates_row(loop))
    trips /= ROW_LANES;
  return (is_unrolled ? 0 : r->w->inner_loop_entry_cycles) + trips * iteration_cycles(r, loop);
}

static void read_loop(Reader *r, const Node *loop) {
  bool is_outermost = !r->loop_depth;
  int nodes = r->nodes;
  if (is_outermost) r->has_unknown_trips = false;
  double cycles = loop_cycles(r, loop);
  /* Where the bounds do not tell, the elements that the statement spans stand for the whole inner nest. */
  if (is_outermost && r->has_unknown_trips && r->volume > 1) {
    r->nodes = nodes;
    r->counts_by_volume = true;
    cycles = r->w->inner_loop_entry_cycles + r->volume * iteration_cycles(r, loop);
    r->counts_by_volume = false;
  }
  if (!r->ops->has_loop) r->ops->has_uneven_loop = !loops_take_equal_time(r->statement->body);
  r->ops->has_loop = true;
  add_opaque(r, cycles, (Origin){~(Bits)0});
}

static const Access *access_at(const Statement *statement, const Node *node) {
  for (int a = 0; a < statement->access_count; a++)
    if (statement->accesses[a].node == node) return &statement->accesses[a];
  return NULL;
}

static Origin read_access(Reader *r, const Access *access) {
  const Array *array = &r->body->region->arrays[access->array];
  Origin source = {array->is_temporary ? bits_below(array->private_depth) : 0, !array->is_unaliased};
  if (r->loop_depth) r->opaque += 0.5;
  for (int d = 0; d < array->dimension_count; d++)
    source.counters |= affine_counters(&access->subscripts[d].low);
  for (int s = 0; s < r->body->region->statement_count && !array->dimension_count; s++)
    for (int a = 0; a < r->body->region->statements[s].access_count; a++) {
      const Access *other = &r->body->region->statements[s].accesses[a];
      if (other->array == access->array && other->writes)
        source.counters |= bits_below(r->body->region->statements[s].domain.depth);
    }
  if (access->writes) source.counters = ~(Bits)0;
  return source;
}

static Origin read_variable(const Reader *r, const Var *variable) {
  for (const SourceLoop *loop = r->statement->loop; loop; loop = loop->parent)
    if (loop->counter == variable) return (Origin){bit(loop->depth)};
  bool is_own = span_contains(r->body->region->span, variable->where);
  for (int b = 0; b < r->statement->binding_count; b++)
    is_own |= r->statement->bindings[b].variable == variable;
  return (Origin){is_own ? ~(Bits)0 : 0};
}

static bool is_do_once(const Node *node) {
  return node->kind == NODE_DO && node_without_conversions(node->kids[0])->kind == NODE_INTEGER &&
         !node_without_conversions(node->kids[0])->value;
}

/* Whether it picks one of the two values that it compares, as MIN and MAX do. That is one instruction, and
   each value is computed once. */
static bool picks_compared_value(const Node *node) {
  const Node *test = node->kind == NODE_CONDITIONAL ? node_without_conversions(node->kids[0]) : NULL;
  if (!test || test->kind != NODE_BINARY || test->op < OP_LT || test->op > OP_NE) return false;
  for (int arm = 1; arm <= 2; arm++) {
    const Node *value = node_without_conversions(node->kids[arm]);
    if (!node_equal(value, node_without_conversions(test->kids[0])) &&
        !node_equal(value, node_without_conversions(test->kids[1])))
      return false;
  }
  return true;
}

static Origin read_node(Reader *r, const Node *node) {
  Origin source = {0};
  if (!node || r->nodes++ > MAX_NODES) return source;
  const Access *access = r->call_depth ? NULL : access_at(r->statement, node);
  if (access && access_is_exact(r->body->region, access)) return read_access(r, access);
  if (node->kind == NODE_VAR) return read_variable(r, node->var);
  if (picks_compared_value(node)) return read_node(r, node->kids[0]);
  if (node_is_loop(node) && !is_do_once(node)) {
    read_loop(r, node);
    return (Origin){~(Bits)0, true};
  }
  bool branches = node->kind == NODE_IF || node->kind == NODE_SWITCH;
  int fatal = flow_fatal_branch(node);
  for (int k = 0; k < node->kid_count; k++) {
    if (fatal && k == fatal) {
      r->ops->vectorizes = false;
      continue;
    }
    Origin kid = read_node(r, node->kids[k]);
    source = (Origin){source.counters | kid.counters, source.is_pinned || kid.is_pinned};
  }
  if (node->kind == NODE_ASSIGN) source.counters = ~(Bits)0;
  source.is_pinned |= node->kind == NODE_INDEX || node->op == OP_DEREFERENCE;
  if (node->kind == NODE_INDEX && (r->loop_depth || r->call_depth)) add_work(r, WORK_INTEGER, 1, source);
  if (node->kind == NODE_SWITCH || node->kind == NODE_ASSERT ||
      (node->kind == NODE_CONTINUE && r->loop_depth))
    add_opaque(r, r->w->branch_instructions, (Origin){~(Bits)0});
  else if (branches)
    add_work(r, WORK_INTEGER, r->w->branch_instructions, (Origin){~(Bits)0});
  else if (node->target_count)
    read_indirect_call(r, node, source);
  else
    read_operation(r, node, source);
  return source;
}

static double chain_weight(const LatencyPath *chain) {
  return 3 * (chain->counts[WORK_ADD] + chain->counts[WORK_MULTIPLY]) + 13 * chain->counts[WORK_DIVIDE] +
         chain->counts[WORK_INTEGER] + chain->counts[WORK_OPAQUE];
}

static void read_chains(const Reader *r, const Node *node, LatencyPath above) {
  if (!node) return;
  const Statement *statement = r->statement;
  LatencyPath *chains = r->ops->chains;
  for (int a = 0; a < statement->access_count; a++)
    if (statement->accesses[a].node == node && statement->accesses[a].reads &&
        chain_weight(&above) > chain_weight(&chains[a]))
      chains[a] = above;
  WorkKind kind = kind_of(node);
  /* A comparison and the choice that it decides are one instruction. */
  if (kind != WORK_KIND_COUNT && (node->op < OP_LT || node->op > OP_NE))
    above.counts[kind] += kind == WORK_OPAQUE ? r->w->library_call_cycles / 2 : 1;
  for (int k = 0; k < node->kid_count; k++) read_chains(r, node->kids[k], above);
}

static double volume_of(const Body *body, int index) {
  const Statement *statement = &body->region->statements[index];
  double most = 1;
  for (int a = 0; a < statement->access_count; a++) {
    const Access *access = &statement->accesses[a];
    const Array *array = &body->region->arrays[access->array];
    double volume = 1;
    for (int d = 0; d < array->dimension_count && !access_is_exact(body->region, access); d++) {
      const Subscript *subscript = &access->subscripts[d];
      Affine width = affine_add(&subscript->high, -1, &subscript->low);
      /* A range that no counter moves, reached through a named element, is more likely a table than a sweep.
       */
      bool is_table = access->node && !affine_counters(&subscript->low) && !affine_counters(&width);
      if (subscript->has_low && subscript->has_high && !is_table)
        volume *= fmax(1, affine_value(&width, body->shapes[index].centre.at, body->estimates) + 1);
    }
    most = fmax(most, volume);
  }
  return most;
}

typedef struct {
  const Body *body;
  const CostWeights *weights;
} Request;

static const void *read_profiles(Arena *arena, void *context) {
  const Request *request = context;
  const Body *body = request->body;
  OpCounts *op_counts = NEW_ARRAY(arena, OpCounts, body->region->statement_count);
  for (int s = 0; s < body->region->statement_count; s++) {
    const Statement *statement = &body->region->statements[s];
    op_counts[s] = (OpCounts){.chains = NEW_ARRAY(arena, LatencyPath, statement->access_count),
                              .vectorizes = !bits_has(body->fragile, s)};
    op_counts[s].volume = volume_of(body, s);
    op_counts[s].short_counters = short_counters(body, s);
    FOR_EACH_BIT (c, op_counts[s].short_counters) op_counts[s].short_bounds[c] = short_bounds(body, s, c);
    Reader reader = {arena, request->weights, body, statement, s, &op_counts[s], op_counts[s].volume};
    read_node(&reader, statement->body);
    read_chains(&reader, statement->body, (LatencyPath){0});
  }
  return op_counts;
}

const OpCounts *op_counts_of(const Body *body, const CostWeights *w) {
  /* A fit tries many weights on one body. */
  const double used[] = {w->branch_instructions, w->library_call_cycles, w->integer_division_cycles,
                         w->inner_loop_entry_cycles, w->least_inner_iteration_cycles};
  return body_cached(body, hash_bytes(hash_string("op counts"), used, sizeof used), read_profiles,
                     &(Request){body, w});
}

static bool find_call(const Node *node, void *found) {
  *(bool *)found |= node->kind == NODE_CALL && node->function->loop_count;
  return true;
}

static bool is_heavy(const OpCounts *ops) {
  for (int w = 0; w < ops->work.count; w++)
    if (ops->work.items[w].kind == WORK_OPAQUE && ops->work.items[w].count > HEAVY_CYCLES) return true;
  return ops->volume > HEAVY_VOLUME;
}

bool calls_heavy_function(const Body *body) {
  const OpCounts *op_counts = op_counts_of(body, cost_weights(COMPILER_GCC));
  bool found = false;
  for (int s = 0; s < body->region->statement_count; s++)
    if (is_heavy(&op_counts[s])) node_visit(body->region->statements[s].body, find_call, &found);
  return found;
}
