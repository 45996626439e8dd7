/* From a winning nest to new text for the file. */
#ifndef LOOPGP_EMIT_TEXT_EMIT_H
#define LOOPGP_EMIT_TEXT_EMIT_H

#include "emit/runtime/prediction.h"
#include "loopir/analysis/versions.h"

typedef struct {
  int64_t
      min_work; /* statement instances below which the original runs; 0 for no threshold, -1 for the plan's */
  bool line_directives;
  const char *runtime_header; /* what to #include in place of the helpers, or NULL */
  bool stays_in_place;        /* a long fast path gets no function of its own */
  bool plain_if_unguarded;    /* leave out the markers where no guard is needed */
  bool keeps_headers; /* try the source's own loop headers first, without markers and without the plan */
  const char
      *on_fast_path;   /* a C statement to run first whenever the guard holds, or NULL; for verification */
  Prediction original; /* unless it is zero, the nest checks it as it runs */
  /* For a nest with a premise: the one as written, with a plan, to try where the premise fails. Or NULL. */
  const Nest *second_nest;
  const Plan *second_plan;
  Versions versions; /* for small sizes */
} EmitOptions;

/* The text that replaces one region, in the file's own indentation and line ends. */
typedef struct {
  const Function *function;
  Span span;
  const char *text;
  /* The function that holds a long fast path, and its block up to the end marker; else NULL. */
  const char *outlined_name, *outlined_text;
  uint64_t helpers; /* the Helpers that it uses */
  bool is_guarded, uses_openmp, uses_threads;
  Versions versions; /* those that could be written */
} Rewrite;

typedef struct {
  Span span; /* empty for an insertion, where `end` may be 0 */
  const char *text;
} Edit;

typedef LIST(Edit) Edits;

/* Whether a guard can be written for the region in any order at all; asked before a search. */
bool emit_can_guard(Arena *arena, const Region *region, Refusal *why);
/* `program` goes into the opening marker. Returns false after filling `why`. */
bool emit_rewrite(Arena *arena, const Nest *nest, const Plan *plan, const char *program,
                  const EmitOptions *options, Rewrite *rewrite, Refusal *why);
/* The edits, by position, for rewrites given by position: each one's text, and the blocks of helpers. */
Edits emit_edits(Arena *arena, const Unit *unit, const Rewrite *rewrites, int count,
                 const EmitOptions *options);
/* Returns the edited file, and its length in `length`. */
const char *emit_apply(Arena *arena, const Source *source, Edits edits, size_t *length);

#endif
