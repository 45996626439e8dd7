#include "emit/loops/fast_path.h"

#include "ast/flow/summary.h"
#include "ast/openmp.h"
#include "ast/rewrite/blocks.h"
#include "emit/guard/trial.h"
#include "emit/loops/loops.h"
#include "emit/loops/movable.h"
#include "emit/loops/tidy.h"
#include "emit/loops/uses.h"
#include "loopir/tree.h"

/* A nest of more loops and statements than this, or with tiles or copies, is long. */
enum { LONGEST_IN_PLACE = 6 };

typedef struct {
  Code *code;
  const Region *region;
  const FastPathOptions *options;
  Loops loops;
  Guard guard;
  const Node *trial; /* its variable, or NULL */
  WorkThreshold team_work;
} Assembly;

static bool has_copies(const Tree *tree) {
  for (int c = 0; c < tree->child_count; c++)
    if (has_copies(tree->children[c])) return true;
  return tree->tile || tree->jam || tree->unroll;
}

static bool is_long(const Nest *nest) {
  const Region *region = nest_region(nest);
  int lines = source_position(region->unit->source, region->span.end).line -
              source_position(region->unit->source, region->span.begin).line;
  return has_copies(nest->root) || lines > LONGEST_IN_PLACE ||
         tree_loop_count(nest->root) + region->statement_count > LONGEST_IN_PLACE;
}

static const Node *call_helper(Code *code, Helper helper, Nodes arguments) {
  return build_call(code->arena, type_other(), code_helper(code, helper), arguments);
}

static void add(const Assembly *a, Nodes *statements, const Node *statement) {
  PUSH(a->code->arena, *statements, statement);
}

static void add_line(const Assembly *a, Nodes *statements, const char *line) {
  add(a, statements, build_form(a->code->arena, NULL, PRECEDENCE_COMMA, line, (Nodes){0}));
}

/* Each block owns those before it, so the last tells whether all were had, and frees them all. */
static const Node *allocation(const Assembly *a, int index) {
  const HeapBuffer *buffer = &a->loops.buffers.items[index];
  const Node *call = index ? call_helper(a->code, HELPER_ALLOCATE_MORE, NODES(buffer[-1].name, buffer->bytes))
                           : call_helper(a->code, HELPER_ALLOCATE, NODES(buffer->bytes));
  return build_cast(a->code->arena, type_other(), arena_format(a->code->arena, "%s *", buffer->element_type),
                    call);
}

static const Node *buffer_declaration(const Assembly *a, int index, const char *qualifier,
                                      const Node *value) {
  const HeapBuffer *buffer = &a->loops.buffers.items[index];
  const char *declarator = arena_format(a->code->arena, "*%s%s", qualifier, buffer->name->var->name);
  return build_declarator(a->code->arena, buffer->name, buffer->element_type, declarator, value);
}

static const Node *last_buffer(const Assembly *a) {
  return a->loops.buffers.count ? a->loops.buffers.items[a->loops.buffers.count - 1].name : NULL;
}

static bool may_set_errno(const Region *region) {
  for (int s = 0; s < region->statement_count; s++)
    if (summary_of(region->statements[s].body).effects & EFFECT_SETS_ERRNO) return true;
  return false;
}

static bool has_own_team(const Region *region) {
  return region->directive && region->directive->follows_openmp;
}

static bool copies_clauses(const Region *region) {
  return region->directive && (region->directive->condition || region->directive->team_size);
}

/* The original starts that team whatever the size, and its program has allowed for it. */
static const Node *own_team_size(const Assembly *a) {
  Arena *arena = a->code->arena;
  const OmpDirective *directive = a->region->directive;
  const Node *wanted = directive->condition
                           ? node_text(arena, type_int(), arena_format(arena, "!!(%s)", directive->condition))
                           : build_int(arena, 1);
  const Node *size = directive->team_size ? node_text(arena, type_int(),
                                                      arena_format(arena, "(int)(%s)", directive->team_size))
                                          : build_int(arena, 0);
  return a->trial ? call_helper(a->code, HELPER_CHOSEN_OWN_THREADS, NODES(a->trial, wanted, size))
                  : call_helper(a->code, HELPER_OWN_THREADS, NODES(wanted, size));
}

/* Trials may overrule a threshold on all of the work. Below one on the work between two meetings, a team
   could lose far more than a trial may. */
static const Node *team_pays(const Assembly *a) {
  const Node *condition = a->guard.team_condition;
  int depth = a->region->statements[a->team_work.statement].domain.depth;
  return a->trial && a->team_work.counters == bits_below(depth) && condition->kind != NODE_INTEGER
             ? call_helper(a->code, HELPER_EARNS_TEAM, NODES(a->trial, condition))
             : call_helper(a->code, HELPER_PAYS, NODES(condition));
}

static const Node *new_team_size(const Assembly *a) {
  Arena *arena = a->code->arena;
  const Node *wanted = NULL;
  if (may_set_errno(a->region))
    wanted = build_form(arena, type_int(), PRECEDENCE_POSTFIX, code_helper(a->code, HELPER_KEEPS_ERRNO),
                        (Nodes){0});
  if (a->guard.team_condition) wanted = build_and(arena, wanted, team_pays(a));
  if (!wanted) wanted = build_int(arena, 1);
  const Node *stack = build_int(arena, a->loops.stack_bytes);
  return a->trial ? call_helper(a->code, HELPER_CHOSEN_THREADS, NODES(a->trial, wanted, stack))
                  : call_helper(a->code, HELPER_THREADS, NODES(wanted, stack));
}

static void add_team_size(const Assembly *a, Nodes *statements) {
  const Node *threads = a->loops.threads;
  if (!threads) return;
  const Node *call = has_own_team(a->region) ? own_team_size(a) : new_team_size(a);
  add(a, statements, build_declarator(a->code->arena, threads, "const int", threads->var->name, call));
}

static void add_loops(const Assembly *a, Nodes *statements) {
  Arena *arena = a->code->arena;
  const Node *loops = a->loops.block;
  /* What the loops declare could hide a variable from the epilogue. */
  if (a->region->epilogue_count) add(a, statements, loops);
  for (int k = 0; !a->region->epilogue_count && k < loops->kid_count; k++) add(a, statements, loops->kids[k]);
  if (a->loops.threads && has_own_team(a->region)) /* without OpenMP nothing else would use it */
    add(a, statements, build_form(arena, NULL, PRECEDENCE_COMMA, "(void)`0;", NODES(a->loops.threads)));
  else if (a->loops.threads)
    add(a, statements, build_statement(arena, call_helper(a->code, HELPER_JOIN, NODES(a->loops.threads))));
  if (last_buffer(a))
    add(a, statements, build_statement(arena, call_helper(a->code, HELPER_RELEASE, NODES(last_buffer(a)))));
}

/* Keeps compilers from false warnings, and from those of names that a macro forced on us. Code that may come
   to stand alone has no run-time to do so. */
static const Node *quietly(const Assembly *a, Nodes statements) {
  Arena *arena = a->code->arena;
  const Node *block = tidy_block(arena, a->region, build_block(arena, statements));
  bool is_marked = a->loops.needs.uses_openmp || !a->options->may_stand_alone, hides = a->loops.hides_names;
  Nodes lines = {0};
  if (hides) add_line(a, &lines, "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wshadow\"");
  if (is_marked) add_line(a, &lines, code_helper(a->code, HELPER_QUIET_BEGIN));
  for (int k = 0; k < block->kid_count; k++) add(a, &lines, block->kids[k]);
  if (is_marked) add_line(a, &lines, code_helper(a->code, HELPER_QUIET_END));
  if (hides) add_line(a, &lines, "#pragma GCC diagnostic pop");
  return build_block(arena, lines);
}

static bool is_used_by_epilogue(const Region *region, const Node *statement) {
  for (int s = 0; s < region->epilogue_count && statement->kind == NODE_DECLARATIONS; s++)
    for (int d = 0; d < statement->kid_count; d++)
      if (mentions_name(region->epilogue[s], statement->kids[d]->var->name)) return true;
  return false;
}

static void assemble_in_place(const Assembly *a, FastPath *path) {
  Arena *arena = a->code->arena;
  for (int b = a->loops.buffers.count - 1; b >= 0; b--) {
    Nodes setup = {0};
    add(a, &setup, buffer_declaration(a, b, "", build_int(arena, 0)));
    for (int s = 0; s < path->setup.count; s++) add(a, &setup, path->setup.items[s]);
    path->setup = setup;
  }
  for (int b = 0; b < a->loops.buffers.count; b++) {
    const Node *assignment = build_assign(arena, OP_NONE, a->loops.buffers.items[b].name, allocation(a, b));
    path->condition =
        build_and(arena, path->condition, build_binary(arena, OP_NE, assignment, build_int(arena, 0)));
  }
  Nodes statements = {0};
  if (a->options->first_statement) add(a, &statements, a->options->first_statement);
  add_team_size(a, &statements);
  for (int p = 0; p < a->region->prologue_count; p++) add(a, &statements, a->region->prologue[p]);
  add_loops(a, &statements);
  for (int s = 0; s < a->region->epilogue_count; s++) add(a, &statements, a->region->epilogue[s]);
  path->body = quietly(a, statements);
}

static void add_exit_unless(const Assembly *a, Nodes *statements, const Node *condition) {
  Arena *arena = a->code->arena;
  add(a, statements,
      build_form(arena, NULL, PRECEDENCE_COMMA, "if (`0) return 0;",
                 NODES(build_unary(arena, OP_NOT, condition))));
}

/* With `takes_guard`, the function starts by testing it. */
static bool assemble_outlined(const Assembly *a, FastPath *path, bool takes_guard) {
  Arena *arena = a->code->arena;
  const Region *region = a->region;
  bool may_fail = takes_guard || last_buffer(a);
  Nodes inside = {0}, after = {0};
  for (int s = 0; takes_guard && s < path->setup.count; s++) add(a, &inside, path->setup.items[s]);
  if (takes_guard) add_exit_unless(a, &inside, path->condition);
  for (int p = 0; p < region->prologue_count; p++) add(a, &inside, region->prologue[p]);
  for (int s = 0; s < inside.count; s++)
    if (is_used_by_epilogue(region, inside.items[s])) return false;
  for (int b = 0; b < a->loops.buffers.count; b++)
    add(a, &inside, buffer_declaration(a, b, "const ", allocation(a, b)));
  if (last_buffer(a)) add_exit_unless(a, &inside, last_buffer(a));
  add_team_size(a, &inside);
  add_loops(a, &inside);
  if (!outline(a->code, region, quietly(a, inside), may_fail, &path->outlined)) return false;
  if (takes_guard) {
    path->setup = (Nodes){0};
    path->condition = NULL;
  }
  if (a->options->first_statement) add(a, &after, a->options->first_statement);
  if (may_fail)
    path->condition = build_and(arena, path->condition, path->outlined.call);
  else
    add(a, &after, build_statement(arena, path->outlined.call));
  for (int s = 0; s < region->epilogue_count; s++) add(a, &after, region->epilogue[s]);
  path->body = after.count ? block_of(arena, region->unit, after) : NULL;
  return true;
}

static bool prepare(Assembly *a, const Nest *nest, const Plan *plan, LoopStyle style, FastPath *path,
                    Refusal *why) {
  WorkThreshold work = a->options->work.fast_path;
  if (work.instances > 0 && work.statement >= 0) style.busiest = &a->region->statements[work.statement];
  bool is_timed = a->options->original.cycles > 0 && a->region->statement_count;
  if (a->options->outer_trial) names_take(a->code->names, a->options->outer_trial->var->name);
  a->trial = is_timed ? trial_variable(a->code, a->region) : NULL;
  Thresholds thresholds = a->options->work;
  thresholds.timing = (Timing){a->trial, a->options->original};
  Names before = names_copy(a->code->names);
  if (!emit_loops(a->code, nest, plan, style, &a->loops, why)) return false;
  VersionBlocks written = emit_versions(a->code, &before, &a->options->versions, style, &a->loops);
  thresholds.versions = written.versions;
  if (!guard_build(a->code, a->region, &a->loops.needs, thresholds, &a->guard, why)) return false;
  a->loops.block =
      choose_version(a->code->arena, &written, name_repeats(a->code->arena, a->code->names, a->loops.block));
  *path = (FastPath){a->trial,
                     a->guard.setup,
                     a->guard.condition,
                     .uses_openmp = a->loops.needs.uses_openmp,
                     .uses_threads = a->loops.needs.uses_threads,
                     .versions = written.versions};
  path->is_guarded =
      (path->condition && !a->guard.only_chooses) || a->loops.buffers.count || a->region->condition_count;
  return true;
}

/* An attempt that is given up must leave no names taken and no helpers marked. */
typedef struct {
  Names names;
  uint64_t helpers;
} Draft;

static Code draft_code(const Code *code, const Region *region, Draft *draft) {
  *draft = (Draft){{code->arena, code->unit}};
  for (int n = 0; n < region->generated_name_count; n++)
    names_take(&draft->names, region->generated_names[n]);
  return (Code){code->arena, code->unit, &draft->names, &draft->helpers};
}

bool fast_path_build(Code *code, const Nest *nest, const Plan *plan, const FastPathOptions *options,
                     FastPath *path, Refusal *why) {
  const Region *region = nest_region(nest);
  Draft draft;
  Code own = draft_code(code, region, &draft);
  Assembly a = {&own, region, options, .team_work = plan->team_work};
  bool is_done = false;
  if (options->may_outline && !options->may_stand_alone && (is_long(nest) || options->versions.count) &&
      region_may_move(region) && !copies_clauses(region)) {
    if (!prepare(&a, nest, plan, (LoopStyle){.is_outlined = true}, path, why)) return false;
    /* A guard that takes the address of a local must stay where that is. So does a test of rows: gcc 12
       wrongly interchanges a bare original whose rows overlap, and the guard's branches put it off. */
    bool may_move = path->condition && !a.guard.tests_rows;
    is_done = (may_move && assemble_outlined(&a, path, true)) || assemble_outlined(&a, path, false);
    if (!is_done) own = draft_code(code, region, &draft);
  }
  if (!is_done) {
    if (!prepare(&a, nest, plan, (LoopStyle){.carries_comments = options->may_stand_alone}, path, why))
      return false;
    assemble_in_place(&a, path);
    path->stands_alone =
        options->may_stand_alone && !path->is_guarded && !path->uses_openmp && path->body->kid_count;
  }
  *code->helpers |= draft.helpers;
  return true;
}
