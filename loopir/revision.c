#include "loopir/revision.h"

#include "loopir/ast/names.h"
#include "loopir/ast/node.h"
#include "loopir/ast/print.h"

#include <string.h>

Revision *revision_new(Arena *arena, const Region *region) {
  Revision *revision = NEW(arena, Revision);
  revision->arena = arena;
  revision->region = *region;
  return revision;
}

int revision_add(Revision *revision, const Statement *statement, int origin) {
  revision->overflows |= revision->count == MAX_STATEMENTS;
  if (revision->overflows) return 0;
  revision->statements[revision->count] = *statement;
  revision->origins[revision->count] = origin;
  return revision->count++;
}

/* A copy of `count` items with one more at the end. */
static void *appended(Arena *arena, const void *items, int count, const void *item, size_t size) {
  char *longer = arena_alloc(arena, (size_t)(count + 1) * size);
  if (count) memcpy(longer, items, (size_t)count * size);
  memcpy(longer + (size_t)count * size, item, size);
  return longer;
}

int revision_add_array(Revision *revision, const Array *array) {
  Region *region = &revision->region;
  region->arrays = appended(revision->arena, region->arrays, region->array_count, array, sizeof *array);
  return region->array_count++;
}

const char *revision_name(Revision *revision, const char *wish) {
  Region *region = &revision->region;
  Names names = {revision->arena, region->unit};
  for (int i = 0; i < region->generated_name_count; i++) names_take(&names, region->generated_names[i]);
  const char *name = names_fresh(&names, wish);
  region->generated_names =
      appended(revision->arena, region->generated_names, region->generated_name_count++, &name, sizeof name);
  return name;
}

bool revision_pin_type(Revision *revision, const Statement *statement, const Node *node) {
  Region *region = &revision->region;
  const char *text = type_pin(revision->arena, region, statement, node);
  if (!text) return false;
  for (int i = 0; i < region->pin_count; i++)
    if (region->pins[i]->kind == NODE_TEXT && !strcmp(region->pins[i]->name, text)) return true;
  const Node *pin = node_text(revision->arena, type_integer(4, true), text);
  if (*text)
    region->pins = appended(revision->arena, region->pins, region->pin_count++, &pin, sizeof(const Node *));
  return true;
}

const Revision *revision_finish(Revision *revision) {
  if (revision->overflows) return NULL;
  for (int s = 0; s < revision->count; s++)
    if (!node_print(revision->arena, revision->region.unit, revision->statements[s].body)) return NULL;
  revision->region.statements = revision->statements;
  revision->region.statement_count = revision->count;
  revision->body = body_new(revision->arena, &revision->region, NULL);
  return revision->body ? revision : NULL;
}

Domain domain_with(Arena *arena, const Domain *domain, const Affine *constraint) {
  return (Domain){
      domain->depth,
      appended(arena, domain->constraints, domain->constraint_count, constraint, sizeof *constraint),
      domain->constraint_count + 1};
}

bool domain_is_empty(isl_ctx *context, const Region *region, const Domain *domain) {
  isl_basic_set *set = sets_domain(context, region->parameter_count, domain);
  bool is_empty = isl_basic_set_is_empty(set) == isl_bool_true;
  isl_basic_set_free(set);
  return is_empty;
}

typedef struct {
  Arena *arena;
  const Region *region;
  const Statement *statement;
  bool may_change, is_unprintable;
} Sampler;

static bool is_out_of_scope(const Sampler *sampler, const Var *var) {
  for (const SourceLoop *loop = sampler->statement->loop; loop; loop = loop->parent)
    if (loop->counter == var) return true;
  for (int i = 0; i < sampler->region->generated_name_count; i++)
    if (!strcmp(sampler->region->generated_names[i], var->name)) return true;
  return span_contains(sampler->region->span, var->where);
}

/* Puts a value of the same type in the place of what has no name before the region. */
static const Node *sample(const Node *node, void *context) {
  Sampler *sampler = context;
  Arena *arena = sampler->arena;
  bool is_plain_number = node->kind == NODE_INTEGER || node->kind == NODE_FLOAT;
  sampler->may_change |= node->kind == NODE_MEMBER || (node->kind == NODE_CAST && !node->is_implicit) ||
                         (is_plain_number && node->macro) ||
                         (node->kind == NODE_VAR && node->var->type_may_change);
  if (node->kind == NODE_INDEX)
    return node_new(arena, NODE_INDEX, node->type,
                    (const Node *[]){node_rewrite(arena, node->kids[0], sample, context),
                                     node_integer(arena, type_integer(4, true), 0)},
                    2);
  if (node->kind != NODE_VAR || !is_out_of_scope(sampler, node->var)) return NULL;
  const char *pointer = type_declare(arena, node->type, node->type->kind == TYPE_ARRAY ? "(*)" : "*");
  sampler->is_unprintable |= !pointer;
  if (node->type->kind == TYPE_INTEGER)
    return node_text(arena, node->type, arena_format(arena, "((%s)1)", node->type->canonical));
  return node_text(arena, node->type, arena_format(arena, "(*(%s)0)", pointer ? pointer : ""));
}

const char *type_pin(Arena *arena, const Region *region, const Statement *statement, const Node *node) {
  Sampler sampler = {arena, region, statement};
  const Node *example = node_rewrite(arena, statement_resolve(arena, statement, node), sample, &sampler);
  if (!sampler.may_change) return "";
  const char *text = sampler.is_unprintable ? NULL : node_print_operand(arena, region->unit, example);
  if (!text) return NULL;
  return arena_format(arena, "%s_Generic(%s, %s: 1, default: 0)",
                      region->unit->standard < 2011 ? "__extension__ " : "", text, node->type->canonical);
}
