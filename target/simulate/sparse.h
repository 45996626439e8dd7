/* Zeroed blocks of one size under 64-bit keys, each made when it is first asked for. */
#ifndef LOOPGP_TARGET_SIMULATE_SPARSE_H
#define LOOPGP_TARGET_SIMULATE_SPARSE_H

#include "base/table.h"

enum { SPARSE_RECENT = 256 };

typedef struct {
  Arena *arena;
  size_t block_bytes;
  Table blocks;
  TableSlot recent[SPARSE_RECENT];
} Sparse;

static inline void *sparse_block(Sparse *sparse, uint64_t key) {
  TableSlot *slot = &sparse->recent[key % SPARSE_RECENT];
  if (slot->value && slot->key == key) return slot->value;
  *slot = (TableSlot){key, table_get(&sparse->blocks, key)};
  if (!slot->value) {
    slot->value = arena_alloc(sparse->arena, sparse->block_bytes);
    table_put(sparse->arena, &sparse->blocks, key, slot->value);
  }
  return slot->value;
}

#endif
