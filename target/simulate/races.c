#include "target/simulate/races.h"

enum { BLOCK_BYTES = 512 };

/* The threads that made one kind of access: none, the number of the only one plus one, or several. */
typedef uint16_t Users;
enum { NOBODY = 0, SEVERAL = 0x7fff, SOME_ARE_PLAIN = 0x8000 };

typedef struct {
  uint32_t epoch;
  Users readers, writers;
} Shadow;

void races_start(Races *races, Arena *arena) { *races = (Races){{arena, BLOCK_BYTES * sizeof(Shadow)}}; }

static bool conflicts(Users users, Users self) {
  return users != NOBODY && (users & SEVERAL) != (self & SEVERAL) && (users | self) & SOME_ARE_PLAIN;
}

static Users joined(Users users, Users self) {
  return users == NOBODY || (users & SEVERAL) == (self & SEVERAL) ? users | self : users | self | SEVERAL;
}

Conflict races_note(Races *races, int thread, const Instruction *access, uint64_t address) {
  Users self = (Users)((thread + 1) | (access->is_atomic || access->is_in_turn ? 0 : SOME_ARE_PLAIN));
  bool writes = access->code == CODE_STORE;
  Conflict conflict = {0};
  for (uint64_t at = address; at - address < (uint64_t)scalar_bytes(access->type); at++) {
    Shadow *shadow = (Shadow *)sparse_block(&races->shadows, at / BLOCK_BYTES) + at % BLOCK_BYTES;
    if (shadow->epoch != races->epoch) *shadow = (Shadow){races->epoch};
    conflict.other_writes |= conflicts(shadow->writers, self);
    conflict.is_race |= conflict.other_writes || (writes && conflicts(shadow->readers, self));
    Users *users = writes ? &shadow->writers : &shadow->readers;
    *users = joined(*users, self);
  }
  return conflict;
}
