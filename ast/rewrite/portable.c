#include "ast/rewrite/portable.h"

#include "ast/flow/summary.h"
#include "ast/node.h"
#include "base/text.h"

#include <inttypes.h>

/* Raise the version when a copy, or its hash, comes to mean something else. */
enum { PORTABLE_VERSION = 1, MAX_NODES = 20000 };

typedef struct {
  Arena *arena, *scratch;
  uint64_t hash;
  Table copies;  /* of variables and functions, by address */
  Table numbers; /* of those and of records, in the order in which they were met */
  int nodes;
  bool has_failed;
} Copier;

static void add(Copier *c, uint64_t value) { c->hash = hash_mix(c->hash, value); }
static void add_name(Copier *c, const char *name) { add(c, name ? hash_string(name) : 0); }

/* Hashes which one it is, and returns whether it is new. */
static bool add_identity(Copier *c, const void *thing) {
  const size_t *number = table_get(&c->numbers, (uintptr_t)thing);
  size_t next = c->numbers.count;
  add(c, number ? *number : next);
  if (!number) table_put(c->scratch, &c->numbers, (uintptr_t)thing, COPY(c->scratch, size_t, &next));
  return !number;
}

static void add_type(Copier *c, const Type *type, bool with_qualifiers) {
  add(c, type ? type->kind + 1 : 0);
  if (!type) return;
  add(c, (uint64_t)type->size);
  add(c, (uint64_t)type->length);
  add(c, type->is_signed + 2U * type->is_union + 4U * type->is_volatile + 8U * type->is_atomic +
             16U * (with_qualifiers && type->is_const));
  add_type(c, type->element, true);
  if (!type->field_count || !add_identity(c, type->fields)) return;
  for (const Field *field = type->fields; field < type->fields + type->field_count; field++) {
    add_name(c, field->name);
    add(c, 2 * (uint64_t)field->offset + field->is_bit_field);
    add_type(c, field->type, true);
  }
}

/* No other file can name a variable of this one's, so each becomes like a function's own static. */
static const Var *copy_variable(Copier *c, const Var *var) {
  if (!add_identity(c, var)) return table_get(&c->copies, (uintptr_t)var);
  c->has_failed |= var->storage == STORAGE_THREAD;
  Var copy = {var->name,
              var->type,
              var->declared_type,
              var->storage,
              .is_register = var->is_register,
              .is_address_taken = var->is_address_taken};
  if (var->storage == STORAGE_GLOBAL) {
    copy.storage = STORAGE_STATIC;
    copy.is_address_taken |= !var->is_internal || var->may_be_alias;
  }
  add(c, 2 * copy.storage + copy.is_address_taken);
  add_type(c, var->type, true);
  add_type(c, var->declared_type, true);
  const Var *kept = COPY(c->arena, Var, &copy);
  table_put(c->scratch, &c->copies, (uintptr_t)var, kept);
  return kept;
}

static const Function *copy_function(Copier *c, const Function *function);

static const Node *copy_node(Copier *c, const Node *node) {
  add(c, node ? node->kind + 1 : 0);
  c->has_failed |= node && (c->nodes++ > MAX_NODES || node->target_count || node->has_user_omp);
  if (!node || c->has_failed) return NULL;
  /* The symbol vouches for NDEBUG too. */
  if (node->kind == NODE_ASSERT && !node->kids[0]) {
    add(c, 0);
    return node->type ? node_new(c->arena, NODE_INTEGER, type_integer(4, true), NULL, 0)
                      : node_new(c->arena, NODE_EMPTY, NULL, NULL, 0);
  }
  const Node **kids = NEW_ARRAY(c->arena, const Node *, node->kid_count);
  Node copy = {node->kind,
               node->op,
               node->type,
               kids,
               node->kid_count,
               .field = node->field,
               .value = node->value,
               .real = node->real,
               .is_implicit = node->is_implicit,
               .is_arrow = node->is_arrow};
  if (node->kind == NODE_FLOAT || node->kind == NODE_STRING || node->kind == NODE_UNKNOWN ||
      node->kind == NODE_LABEL || node->kind == NODE_GOTO || node->kind == NODE_TEXT)
    copy.name = node->name;
  add(c, node->op + 256 * (uint64_t)node->kid_count);
  add(c, (uint64_t)node->value);
  add_name(c, node->kind == NODE_STRING ? NULL : copy.name); /* a string may hold the file's path */
  add_name(c, node->field ? node->field->name : NULL);
  add_type(c, node->kind == NODE_STRING ? NULL : node->type, true);
  if (node->var) copy.var = copy_variable(c, node->var);
  if (node->function) copy.function = copy_function(c, node->function);
  for (int k = 0; k < node->kid_count; k++) kids[k] = copy_node(c, node->kids[k]);
  return COPY(c->arena, Node, &copy);
}

static const Function *copy_function(Copier *c, const Function *function) {
  if (!add_identity(c, function)) return table_get(&c->copies, (uintptr_t)function);
  Function *copy = COPY(c->arena, Function, function);
  table_put(c->scratch, &c->copies, (uintptr_t)function, copy);
  add_name(c, function->name);
  add(c, function->is_from_system + 2U * function->is_replaceable + 4U * function->is_variadic);
  if (!function->body) return copy;
  const Var **parameters = NEW_ARRAY(c->arena, const Var *, function->parameter_count);
  for (int p = 0; p < function->parameter_count; p++)
    parameters[p] = copy_variable(c, function->parameters[p]);
  add_type(c, function->result, true);
  copy->parameters = parameters;
  copy->span = (Span){0};
  copy->is_interposable = false;
  copy->body = copy_node(c, function->body);
  return copy;
}

const Function *portable_copy(Arena *arena, const Unit *unit, const Function *function) {
  CompileModes modes = unit->modes;
  if (function->is_static || function->is_inline || function->is_replaceable || function->is_variadic ||
      !function->body || modes.wraps || modes.traps || modes.is_freestanding || unit->touches_fenv)
    return NULL;
  EffectSummary summary = summary_of(function->body);
  if (summary.stack_bytes == UNBOUNDED_STACK ||
      (unit->reads_errno && (summary.effects & EFFECT_SETS_ERRNO)) ||
      (modes.interposes && (summary.effects & EFFECT_CALLS_INTERPOSABLE)))
    return NULL;
  Copier c = {arena, arena_new(), PORTABLE_VERSION};
  Function *copy = (Function *)copy_function(&c, function);
  copy->summary_symbol = arena_format(arena, "loopgp_summary_%s_%016" PRIx64, function->name, c.hash);
  arena_free(c.scratch);
  return c.has_failed ? NULL : copy;
}

static uint64_t signature_hash(const Function *function) {
  Copier c = {.scratch = arena_new()};
  add_type(&c, function->result, false);
  for (int p = 0; p < function->parameter_count; p++) add_type(&c, function->parameters[p]->type, false);
  arena_free(c.scratch);
  return c.hash;
}

bool portable_fits(const Function *declared, const Function *defined) {
  return !declared->is_variadic && declared->parameter_count == defined->parameter_count &&
         signature_hash(declared) == signature_hash(defined);
}
