/* Statements that move what one access touches into a copy, or back. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_TRANSFERS_H
#define LOOPGP_LOOPIR_ANALYSIS_TRANSFERS_H

#include "loopir/analysis/body.h"

typedef struct {
  Arena *arena;
  isl_ctx *isl;
  const Region *region;
  const Statement *source;
  const Access *access, *copy; /* both in the source's counters */
  const SourceLoop *around;    /* the source's loop in which the transfer stands, or NULL */
  bool is_back;
  const char *label; /* stands for the copy's element, so that the body's hash differs for each copy */
} TransferRequest;

/* Those that its subscripts mention. */
Bits access_counters(const Region *region, const Access *access);
/* Whether it names one number, by a text that means the same elsewhere. */
bool access_may_be_copied(const Body *body, int statement, const Access *access);
/* The transfer gets new loops for the access's counters inside `around`, which are not yet the region's. */
bool transfer_new(const TransferRequest *request, Statement *transfer);

#endif
