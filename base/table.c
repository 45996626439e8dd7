#include "base/table.h"

#include <string.h>

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length) {
  const char *at = bytes;
  for (size_t done = 0; done < length; done += sizeof(uint64_t)) {
    uint64_t word = 0;
    memcpy(&word, at + done, length - done < sizeof word ? length - done : sizeof word);
    hash = hash_mix(hash, word);
  }
  return hash_mix(hash, length);
}

uint64_t hash_string(const char *string) { return hash_bytes(0, string, strlen(string)); }

static TableSlot *slot_for(const Table *table, uint64_t key) {
  size_t mask = table->capacity - 1, at = hash_mix(0, key) & mask;
  while (table->slots[at].value && table->slots[at].key != key) at = (at + 1) & mask;
  return &table->slots[at];
}

void *table_get(const Table *table, uint64_t key) {
  return table->count ? slot_for(table, key)->value : NULL;
}

static void grow(Arena *arena, Table *table) {
  Table old = *table;
  table->capacity = old.capacity ? 2 * old.capacity : 16;
  table->slots = NEW_ARRAY(arena, TableSlot, table->capacity);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.slots[i].value) *slot_for(table, old.slots[i].key) = old.slots[i];
}

void table_put(Arena *arena, Table *table, uint64_t key, const void *value) {
  if (2 * (table->count + 1) > table->capacity) grow(arena, table);
  TableSlot *slot = slot_for(table, key);
  table->count += !slot->value;
  *slot = (TableSlot){key, (void *)value};
}
