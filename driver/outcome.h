/* What a run found, in full: the inside of a LoopgpResult, for the reports, lsp/ and research/. */
#ifndef LOOPGP_DRIVER_OUTCOME_H
#define LOOPGP_DRIVER_OUTCOME_H

#include "driver/options.h"
#include "emit/text/emit.h"
#include "gp/search.h"
#include "loopir/analysis/verdict.h"
#include "target/harness/sizer.h"
#include "target/harness/verify.h"

/* The loops L`first` to L`last` of a function. */
typedef struct {
  int first, last;
} LoopRange;

/* Large, so released as soon as a region is done unless Options.keeps_details is set. Its places are in the
   region's own unit, which is not the outcome's if stale blocks were restored first. */
typedef struct {
  const Region *region;
  const Fitness *fitness;
  const Nest *original;
  double call_cycles;  /* see driver/callees.h */
  SearchResult search; /* zero where there was no search */
  /* What was written or, for a region that stays, the best that was found. */
  Program program;
  const Nest *winner;
  Plan plan;
  EmitOptions emit; /* that it was written with */
} RegionDetails;

/* A program that --tune timed. */
typedef struct {
  const char *program;
  double cost, seconds; /* `seconds` is 0 if it could not be timed */
} TunedProgram;

/* A step of --apply that did nothing. */
typedef struct {
  int index; /* among the steps that the program has for the region, from 0 */
  const char *step, *reason, *advice;
  Reason kind;
} RefusedStep;

typedef struct {
  Span span;
  LoopRange loops;
  bool is_rewritten;
  const char *program;     /* as --apply takes it; empty for a region that stays */
  const char *description; /* the rewrite in one sentence; likewise */
  const char *cost_unit;
  double cost_before, cost_after; /* of the empty program, and of the best or the applied one */
  double serial_cost;             /* 0 under a model that has none */
  double optimism; /* the share of its gain's logarithm that a search's winner owes to the model's errors */
  Figures counts_serial, counts_after; /* empty under a model that has none */
  double cycles;                       /* see driver/workload.h */
  int64_t evaluations;
  double seconds_original, seconds_after; /* measured by --tune, or 0 */
  LIST(TunedProgram) tuned;               /* in the model's order */
  Verification verification;
  LIST(Generation) history;
  LIST(RefusedStep) refused_steps; /* in the outcome's arena */
  Rewrite rewrite;                 /* if `is_rewritten` */
  Refusal why;                     /* if not */
  const RegionDetails *details;    /* NULL unless kept */
} RegionOutcome;

typedef struct LoopOutcome {
  const Node *node;
  int number, parent; /* the k of Lk; `parent` is 0 for an outermost loop */
  int depth;          /* loops around it */
  Verdict verdict;
  /* Always has a text. Its reason is REASON_NONE only where nothing holds the loop back. */
  Refusal why;
  const char *advice; /* what a trial has shown to unblock it, or NULL */
  /* If it comes from an #include, at which its places then point: that file, and the same with places in it.
   */
  const Source *header;
  const struct LoopOutcome *in_header;
  double cycles; /* see driver/workload.h */
} LoopOutcome;

typedef struct {
  const Function *function;
  LIST(RegionOutcome) regions; /* those that were scored, in source order and disjoint */
  LIST(LoopOutcome) loops;     /* Lk is item k - 1 */
} FunctionOutcome;

/* The search for the order of one function's locals, under --model size. */
typedef struct {
  const Function *function;
  int local_count;
  Strings order; /* their names; empty unless an order was written */
  double bytes_before, bytes_after;
  double bytes_evolved, bytes_random; /* the best of each search, which may exceed `bytes_before` */
  int64_t evaluations;                /* of each */
  Verification verification;          /* never passed */
} FrameOutcome;

typedef struct {
  const char *program; /* as --apply takes it */
  int generation;
  double cost;
  ParetoPoint point;
  bool is_on_front;
} ProgramRecord;

/* A search that kept what it scored. That of a part stays, even if the whole region stands for it. */
typedef struct {
  const char *function, *unit;
  LoopRange loops;
  Objective objectives[MAX_OBJECTIVES]; /* only their names and units */
  int objective_count;
  LIST(ProgramRecord) programs; /* in the order of their scoring */
  Indices front;
} SearchRecord;

/* A call of a function that is not the library's, and about how often one run of its caller makes it. */
typedef struct {
  const Function *caller, *callee;
  double count;
} CallEstimate;

typedef struct LoopgpResult {
  Arena *arena;
  const Options *options;
  LoopgpStatus status;
  Diagnostics diagnostics;
  const Source *source; /* NULL if the file could not be read */
  const Unit *unit;     /* NULL if it was not parsed */
  Machine machine;
  LIST(FunctionOutcome) functions; /* the selected ones that have loops */
  Sizer *sizer;                    /* NULL but under --model size */
  const struct Weights *weights;   /* NULL until a trained model needs them */
  LIST(FrameOutcome) frames;
  LIST(CallEstimate) calls;
  LIST(SearchRecord) searches;
  LIST(const struct Subject *) subjects; /* the regions, of a file that was opened for stepping */
  LIST(struct MeasuredNest) measured;    /* under --profile */
  int probe_count;                       /* of nests, under --profile-generate */
  Edits edits;
  const struct Pasting *pasting;   /* NULL unless the regions lie in a copy with included text */
  const Source *unpasted, *pasted; /* if the edits paste whole headers: the file before and after just that */
  const char *text;                /* the new file */
  size_t length;

  /* The same as the public interface shows it. */
  LIST(LoopgpEdit) public_edits;
  LIST(LoopgpLoop) public_loops;
  LIST(LoopgpMessage) public_messages;
} Outcome;

/* "parallel", "restructured" or "kept". */
const char *verdict_name(Verdict verdict);
const char *severity_name(Severity severity);

#endif
