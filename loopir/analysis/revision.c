#include "loopir/analysis/revision.h"

#include "ast/names.h"
#include "ast/print.h"

#include <string.h>

Revision *revision_new(Arena *arena, const Body *parent) {
  Revision *revision = NEW(arena, Revision);
  revision->arena = arena;
  revision->parent = parent;
  revision->region = *parent->region;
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

bool revision_list_loop(Revision *revision, const SourceLoop *loop) {
  Region *region = &revision->region;
  if (!loop) return true;
  for (int l = 0; l < region->loop_count; l++)
    if (region->loops[l] == loop) return true;
  if (!revision_list_loop(revision, loop->parent) || region->loop_count == 64) return false;
  region->loops =
      appended(revision->arena, region->loops, region->loop_count++, &loop, sizeof(const SourceLoop *));
  return true;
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

const Revision *revision_finish(Revision *revision) {
  if (revision->overflows) return NULL;
  for (int s = 0; s < revision->count; s++)
    if (!node_print(revision->arena, revision->region.unit, revision->statements[s].body)) return NULL;
  revision->region.statements = revision->statements;
  revision->region.statement_count = revision->count;
  Inheritance inheritance = {&revision->parent->dependences};
  for (int s = 0; s < revision->count; s++) {
    const Statement *now = &revision->statements[s],
                    *before = &revision->parent->region->statements[revision->origins[s]];
    bool is_same = now->accesses == before->accesses && now->access_count == before->access_count &&
                   now->loop == before->loop && now->domain.constraints == before->domain.constraints &&
                   now->domain.constraint_count == before->domain.constraint_count;
    inheritance.same[s] = is_same ? revision->origins[s] : -1;
  }
  revision->body = body_new(revision->arena, &revision->region, &inheritance, NULL);
  return revision->body ? revision : NULL;
}

Bits revision_renumber(const Revision *revision, Bits old) {
  Bits statements = 0;
  for (int s = 0; s < revision->count; s++) statements |= (Bits)bits_has(old, revision->origins[s]) << s;
  return statements;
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
