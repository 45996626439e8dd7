/* A marked nest as the steps that led to it, so that it can take one more, or one less. */
#ifndef LOOPGP_APPS_LSP_CHAIN_H
#define LOOPGP_APPS_LSP_CHAIN_H

#include "apps/lsp/place.h"
#include "driver/replay.h"
#include "emit/text/stamp.h"

typedef struct {
  const MarkedBlock *block; /* NULL for none */
  Lines lines;
  const char *program; /* from its opening marker; NULL if that has none */
  Script script;
  bool uses_threads; /* or any other OpenMP */
  /* Only from chain_at. */
  bool is_stale, is_edited;
  bool may_hide_edit; /* another version wrote it, so none could be seen */
} Chain;

Chain chain_of(Arena *arena, const Source *source, const MarkedBlock *block);
/* The first nest that touches these lines, itself or with the function that holds its fast path. */
Chain chain_at(Arena *arena, const Source *source, const Unit *unit, Lines lines);
/* Both return NULL if the program has no step. The second has none left if its text is empty. */
const char *chain_undo_title(Arena *arena, Chain chain);
const char *chain_without_last_step(Arena *arena, Chain chain);

#endif
