/* Programs that a search starts from. They may have been found for another nest. */
#ifndef LOOPGP_GP_START_H
#define LOOPGP_GP_START_H

#include "gp/chain.h"

/* Either a program or a chain. */
struct Start {
  Program program;
  int first_loop; /* the k of the first Lk of the program's own region */
  Chain chain;    /* from a file, so its cursors may lead anywhere */
};

typedef LIST(Start) Starts;

bool looks_like_checkpoint(const char *bytes);
/* Adds the best individuals of a checkpoint of any search. Returns false if the file is damaged. */
bool starts_from_checkpoint(Arena *arena, const char *bytes, size_t length, Starts *starts);
uint64_t starts_hash(uint64_t hash, const Start *starts, int count);

#endif
