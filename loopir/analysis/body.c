#include "loopir/analysis/body.h"

#include "ast/flow/effects.h"
#include "ast/node.h"
#include "loopir/analysis/fragile.h"
#include "loopir/analysis/storage.h"
#include "loopir/analysis/verify.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct BodyCache {
  pthread_mutex_t lock;
  Arena *arena;
  Table results;
};

static void cache_free(void *data) {
  BodyCache *cache = data;
  arena_free(cache->arena);
  pthread_mutex_destroy(&cache->lock);
}

static BodyCache *cache_new(Arena *arena) {
  BodyCache *cache = NEW(arena, BodyCache);
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&cache->lock, &attributes);
  pthread_mutexattr_destroy(&attributes);
  cache->arena = arena_new();
  arena_defer(arena, cache_free, cache);
  return cache;
}

const void *body_cached(const Body *body, uint64_t key, const void *(*compute)(Arena *arena, void *context),
                        void *context) {
  BodyCache *cache = body->cache;
  pthread_mutex_lock(&cache->lock);
  const void *result = table_get(&cache->results, key);
  if (!result) {
    result = compute(cache->arena, context);
    /* A table holds no NULL, so the cache's own address stands for it. */
    table_put(cache->arena, &cache->results, key, result ? result : cache);
  }
  pthread_mutex_unlock(&cache->lock);
  return result == cache ? NULL : result;
}

static Bits connected_users(const Body *body, int array, int first) {
  Bits users = bit(first), before = 0;
  while (users != before) {
    before = users;
    for (int i = 0; i < body->dependences.count; i++) {
      const Dependence *d = &body->dependences.items[i];
      Bits ends = bit(d->source) | bit(d->target);
      if (d->array == array && (ends & users)) users |= ends;
    }
  }
  return users;
}

static void find_lifetimes(Arena *arena, Body *body) {
  for (int array = 0; array < body->region->array_count; array++) {
    if (!body->region->arrays[array].is_temporary) continue;
    for (Bits rest = array_users(body->region, array); rest;) {
      Lifetime lifetime = {array, connected_users(body, array, bits_first(rest))};
      PUSH(arena, body->lifetimes, lifetime);
      rest &= ~lifetime.users;
    }
  }
}

/* Its subscripts may be known although its text reads a variable that changes: one that statements step, as
   in `a[k]; k++`, or a binding or a local that this statement sets, as in `p++, *p`. */
static bool address_changes(const Region *region, const Statement *statement, const Access *access) {
  if (!access->node) return false;
  for (int a = 0; a < statement->access_count; a++) {
    int other = statement->accesses[a].array;
    const Var *variable = region->arrays[other].variable;
    if (other != access->array && variable && node_mentions(access->node, variable) &&
        array_is_written(region, other))
      return true;
  }
  return flow_changes_operands(statement->body, access->node);
}

static Bits find_changing_addresses(const Region *region) {
  Bits found = 0;
  for (int s = 0; s < region->statement_count; s++)
    for (int a = 0; a < region->statements[s].access_count && !bits_has(found, s); a++)
      if (address_changes(region, &region->statements[s], &region->statements[s].accesses[a]))
        found |= bit(s);
  return found;
}

bool body_access_may_move(const Body *body, int statement, const Access *access) {
  return !bits_has(body->changing_addresses, statement) ||
         !address_changes(body->region, &body->region->statements[statement], access);
}

static uint64_t hash_statements(const Region *region) {
  uint64_t hash = 0;
  for (int s = 0; s < region->statement_count; s++) {
    const Domain *domain = &region->statements[s].domain;
    hash = hash_mix(hash, node_hash(region->statements[s].body));
    hash = hash_bytes(hash, domain->constraints, sizeof(Affine) * (size_t)domain->constraint_count);
  }
  for (int a = 0; a < region->array_count; a++)
    hash = hash_mix(hash, (uint64_t)region->arrays[a].private_depth |
                              (uint64_t)region->arrays[a].is_intermediate << 32);
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (const Access *a = s->accesses; a < s->accesses + s->access_count; a++)
      for (int d = 0;
           array_is_made_up(&region->arrays[a->array]) && d < region->arrays[a->array].dimension_count; d++)
        hash = hash_bytes(hash_mix(hash, (uint64_t)(s - region->statements)), &a->subscripts[d].low,
                          sizeof(Affine));
  return hash;
}

#ifdef LOOPGP_SANITIZE
enum { VERIFIES_REGIONS = true };
#else
enum { VERIFIES_REGIONS = false };
#endif

/* A broken invariant is a fault in loopgp, so it ends the process as a sanitizer's finding does. */
static void assert_sound(const Region *region) {
  const char *broken = region_verify(region);
  if (!broken) return;
  fprintf(stderr, "a region of %s breaks the invariant: %s\n", region->function->name, broken);
  abort();
}

Body *body_new(Arena *arena, const Region *region, const Inheritance *inheritance, Refusal *why) {
  if (VERIFIES_REGIONS) assert_sound(region);
  Body *body = NEW(arena, Body);
  body->region = region;
  if (!dependences_find(arena, region, inheritance, &body->dependences))
    return refuse(arena, why, REASON_LIMIT, region->span, "the nest has too many dependences to analyse");
  for (int p = 0; p < region->parameter_count; p++) body->estimates[p] = region->parameters[p].estimate;
  for (int s = 0; s < region->statement_count; s++)
    body->shapes[s] = domain_estimate(arena, &region->statements[s].domain, body->estimates);
  find_lifetimes(arena, body);
  body->fragile = fragile_statements(region);
  body->changing_addresses = find_changing_addresses(region);
  body->hash = hash_statements(region);
  body->cache = cache_new(arena);
  return body;
}

int body_lifetime(const Body *body, int statement, int array) {
  for (int i = 0; i < body->lifetimes.count; i++)
    if (body->lifetimes.items[i].array == array && bits_has(body->lifetimes.items[i].users, statement))
      return i;
  return -1;
}

int body_heaviest(const Body *body, Bits statements) {
  int heaviest = bits_first(statements);
  FOR_EACH_BIT (s, statements)
    if (body->shapes[s].instances > body->shapes[heaviest].instances) heaviest = s;
  return heaviest;
}
