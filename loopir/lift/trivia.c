#include "ast/flow/words.h"
#include "ast/preprocessing.h"
#include "base/bisect.h"
#include "base/text.h"
#include "loopir/lift/lifter.h"

#include <ctype.h>
#include <string.h>

static bool mentions(const Unit *unit, Span span, const char *word) {
  return words_in_span(unit->source->bytes, span, word);
}

static bool refuse_trivia(Arena *arena, const Unit *unit, const Trivia *trivia, Refusal *why) {
  Span span = trivia->span;
  if (trivia->kind == TRIVIA_OFF)
    refuse(arena, why, REASON_SWITCHED_OFF, span, "`loopgp off` applies to it");
  else if (trivia->kind == TRIVIA_GENERATED)
    refuse(arena, why, REASON_ALREADY_OPTIMIZED, span, "an earlier run wrote this code");
  else if (trivia->kind == TRIVIA_CONDITIONAL)
    refuse(arena, why, REASON_DIRECTIVE, span, "an #if starts or ends inside the loop, but not both");
  else if (mentions(unit, span, "include"))
    refuse(arena, why, REASON_DIRECTIVE, span,
           "code comes from an #include whose text cannot be copied here");
  else if (mentions(unit, span, "omp") || mentions(unit, span, "acc"))
    refuse(arena, why, REASON_USER_OPENMP, span, "an OpenMP directive applies inside the loop");
  else
    refuse(arena, why, REASON_DIRECTIVE, span, "a directive applies to the loop or stands inside it");
  return false;
}

/* `own` is the index of a directive that is none, or -1. */
static const Trivia *first_obstacle(const Unit *unit, Span span, bool will_be_changed, int own) {
  bool has_whole_groups = span_holds_whole_groups(unit, span);
  for (int t = trivia_before(unit, span.begin);
       t < unit->trivia_count && unit->trivia[t].span.begin < span.end; t++) {
    TriviaKind kind = unit->trivia[t].kind;
    bool is_whole_group = kind == TRIVIA_CONDITIONAL && has_whole_groups;
    if (!will_be_changed && (kind == TRIVIA_OFF || kind == TRIVIA_GENERATED)) continue;
    if (t != own && kind != TRIVIA_COMMENT && kind != TRIVIA_HINT_PRAGMA && kind != TRIVIA_LINE &&
        !is_whole_group)
      return &unit->trivia[t];
  }
  return NULL;
}

bool span_is_plain(Arena *arena, const Unit *unit, Span span, Refusal *why) {
  const Trivia *obstacle = first_obstacle(unit, span, true, -1);
  return !obstacle || refuse_trivia(arena, unit, obstacle, why);
}

bool span_has_directive(const Unit *unit, Span span) { return first_obstacle(unit, span, false, -1) != NULL; }

bool span_is_open(Arena *arena, const Unit *unit, const Trivia *const *closed, int count, Span span,
                  Refusal *why) {
  int low = 0;
  BISECT(low, count, middle, closed[middle]->span.end <= span.begin);
  return low == count || closed[low]->span.begin > span.begin || refuse_trivia(arena, unit, closed[low], why);
}

static bool is_blank(const Unit *unit, uint32_t begin, uint32_t end) {
  while (begin < end && isspace((unsigned char)unit->source->bytes[end - 1])) end--;
  return begin >= end;
}

static bool take_pragmas(Arena *arena, const Unit *unit, Span *span, int *directives, Refusal *why) {
  uint32_t at = span->begin;
  bool is_cut_off = false;
  int depth = 0;             /* of the groups whose #endif has been passed */
  const Trivia *hint = NULL; /* that the span has yet to take in */
  for (int t = trivia_before(unit, at) - 1; t >= 0 && is_blank(unit, unit->trivia[t].span.end, at); t--) {
    const Trivia *trivia = &unit->trivia[t];
    at = trivia->span.begin;
    if (trivia->kind == TRIVIA_COMMENT || mentions(unit, trivia->span, "scop") ||
        mentions(unit, trivia->span, "endscop"))
      continue;
    if (trivia->kind == TRIVIA_OFF || trivia->kind == TRIVIA_GENERATED) break;
    bool is_pragma = mentions(unit, trivia->span, "pragma") || mentions(unit, trivia->span, "_Pragma");
    bool is_own = trivia->openmp_count && trivia->openmp_count <= *directives && !is_cut_off;
    if (is_own) *directives -= trivia->openmp_count;
    if (is_own || (trivia->kind == TRIVIA_HINT_PRAGMA && !is_cut_off))
      hint = trivia;
    else if (trivia->kind == TRIVIA_CONDITIONAL && (depth || group_change(unit, trivia) < 0))
      depth -= group_change(unit, trivia);
    else if (is_pragma && !trivia->is_inert && !mentions(unit, trivia->span, "diagnostic") &&
             !mentions(unit, trivia->span, "STDC"))
      return refuse_trivia(arena, unit, &(Trivia){TRIVIA_DIRECTIVE, trivia->span}, why);
    else
      is_cut_off = true;
    if (!hint || depth || is_cut_off) continue;
    span->begin = at;
    hint = NULL;
  }
  return !hint || refuse_trivia(arena, unit, &(Trivia){TRIVIA_DIRECTIVE, hint->span}, why);
}

bool span_take_pragmas(Arena *arena, const Unit *unit, Span *span, Refusal *why) {
  return take_pragmas(arena, unit, span, &(int){0}, why);
}

/* Whether every branch of the group holds only `for` headers, the one taken from `first` on, and all leave as
   many braces and no parenthesis open. Then every build has a nest that ends where this one does, which an
   `if` among them could change by taking a later `else`. */
static bool selects_headers(const Preprocessing *preprocessing, const IfGroup *group, int first) {
  const Mention *mentions = preprocessing->mentions;
  int braces = 0, parentheses = 0, usual = -1;
  for (int at = group->stretch.first + 1; at < group->stretch.end; at++) {
    const Lexeme *lexeme = mentions[at].lexeme;
    bool starts_branch = !mentions[at - 1].lexeme;
    if (mentions[at].group != group || (starts_branch && (!lexeme || strcmp(lexeme->text, "for") != 0)) ||
        (at < first && lexeme && !mentions[at].is_skipped))
      return false;
    if (lexeme) {
      braces += !strcmp(lexeme->text, "{");
      parentheses += !strcmp(lexeme->text, "(") - !strcmp(lexeme->text, ")");
      if (!parentheses && !is_among(lexeme->text, (const char *const[]){"for", ")", "{", NULL})) return false;
      continue;
    }
    if (parentheses || (usual >= 0 && braces != usual)) return false;
    usual = braces;
    braces = 0;
  }
  return true;
}

/* Moves `span->begin` before an #if with an #else that selects the headers of its loops. */
static void take_selection(const Unit *unit, Span *span) {
  Stretch stretch = preprocessing_stretch(unit->preprocessing, *span);
  const IfGroup *group = preprocessing_group_at(unit->preprocessing, *span);
  if (!group || group->stretch.end >= stretch.end ||
      !selects_headers(unit->preprocessing, group, stretch.first))
    return;
  Span wider = *span;
  int t = trivia_before(unit, span->begin) - 1;
  while (t > 0 && (unit->trivia[t].kind != TRIVIA_CONDITIONAL || !group_change(unit, &unit->trivia[t]))) t--;
  if (t < 0 || group_change(unit, &unit->trivia[t]) <= 0) return;
  wider.begin = unit->trivia[t].span.begin;
  bool has_else = false;
  for (t++; unit->trivia[t].kind != TRIVIA_CONDITIONAL || !group_change(unit, &unit->trivia[t]); t++)
    has_else =
        unit->trivia[t].kind == TRIVIA_CONDITIONAL ? mentions(unit, unit->trivia[t].span, "else") : has_else;
  if (has_else && group_change(unit, &unit->trivia[t]) < 0) *span = wider;
}

bool span_take_directives(Arena *arena, const Unit *unit, Span *span, int count, Refusal *why) {
  /* One macro may give both the directive and the loop's header. */
  int own = trivia_before(unit, span->begin);
  if (count && own < unit->trivia_count && unit->trivia[own].span.begin == span->begin &&
      unit->trivia[own].openmp_count == 1)
    count--;
  else
    own = -1;
  if (!count && own < 0) take_selection(unit, span);
  const Trivia *obstacle = first_obstacle(unit, *span, true, own);
  if (obstacle) return refuse_trivia(arena, unit, obstacle, why);
  if (!take_pragmas(arena, unit, span, &count, why)) return false;
  return !count ||
         refuse(arena, why, REASON_USER_OPENMP, *span, "its OpenMP directive does not stand right before it");
}
