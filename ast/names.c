#include "ast/names.h"

static bool names_is_free(const Names *names, const char *name) {
  uint64_t key = hash_string(name);
  return !table_get(&names->unit->names, key) && !table_get(&names->taken, key);
}

Names names_copy(const Names *names) {
  Names copy = *names;
  if (names->taken.capacity)
    copy.taken.slots = COPY_ARRAY(names->arena, TableSlot, names->taken.slots, names->taken.capacity);
  return copy;
}

void names_take(Names *names, const char *name) {
  table_put(names->arena, &names->taken, hash_string(name), name);
}

const char *names_fresh(Names *names, const char *wish) {
  const char *name = arena_string(names->arena, wish);
  for (int suffix = 2; !names_is_free(names, name); suffix++)
    name = arena_format(names->arena, "%s%d", wish, suffix);
  names_take(names, name);
  return name;
}
