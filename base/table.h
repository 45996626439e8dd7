/* Hashing, and a map from 64-bit keys (a hash or an address) to pointers. */
#ifndef LOOPGP_BASE_TABLE_H
#define LOOPGP_BASE_TABLE_H

#include "base/arena.h"

#include <stdint.h>

static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ (hash >> 31) ^ 0x2545f4914f6cdd1dU) * 0xd6e8feb86659fd93U + value;
  hash = (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 29);
}
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);
uint64_t hash_string(const char *string);

typedef struct {
  uint64_t key;
  void *value;
} TableSlot;

/* Zero is the empty table. It cannot be iterated, so no result can depend on addresses. */
typedef struct {
  TableSlot *slots;
  size_t count, capacity;
} Table;

/* Returns NULL for a missing key. */
void *table_get(const Table *table, uint64_t key);
/* `value` must not be NULL. */
void table_put(Arena *arena, Table *table, uint64_t key, const void *value);

#endif
