#include "parser/trivia.h"

#include "parser/openmp.h"

#include <stdlib.h>

static const char ERRNO_READERS[] = "errno __errno_location perror err warn verr vwarn";
static const char FENV_NAMES[] =
    "feclearexcept fegetexceptflag feraiseexcept fesetexceptflag fetestexcept fegetround fesetround fegetenv "
    "feholdexcept fesetenv feupdateenv feenableexcept fedisableexcept fegetexcept fesetexcept fegetmode "
    "fesetmode FENV_ACCESS FENV_ROUND _mm_setcsr _mm_getcsr _FPU_SETCW _FPU_GETCW _controlfp _control87 "
    "__builtin_set_flt_rounds";
static const char *const FENV_REGISTERS[] = {"mxcsr", "fldcw", "fpcr", "fpscr"};
static const char KEYWORDS[] =
    "alignas alignof asm auto bool break case char const constexpr continue default defined do double else "
    "enum extern false float for goto if inline int long nullptr register restrict return short signed "
    "sizeof "
    "static static_assert struct switch thread_local true typedef typeof typeof_unqual union unsigned void "
    "volatile while";

void note_trivia(Notes *notes, TriviaKind kind, Span span) {
  PUSH(notes->arena, notes->list, (Trivia){kind, span});
}

/* Whether the comment starts with `loopgp WORD`. */
static bool is_marker(const char *comment, const char *word) {
  const char *at = comment + 2 + strspn(comment + 2, " \t");
  if (strncmp(at, "loopgp", strlen("loopgp")) != 0) return false;
  at += strlen("loopgp");
  size_t gap = strspn(at, " \t"), length = strlen(word);
  return gap && !strncmp(at + gap, word, length) && strchr(" \t\r\n*:,.;(", at[gap + length]);
}

/* A stretch that is never closed reaches to the end of the file. */
static void track_stretch(Notes *notes, const Token *comment, TriviaKind kind, int *open) {
  if (!*open && is_marker(comment->text, kind == TRIVIA_OFF ? "off" : "begin")) {
    note_trivia(notes, kind, (Span){comment->span.begin, notes->unit->source->length});
    *open = notes->list.count;
  } else if (*open && is_marker(comment->text, kind == TRIVIA_OFF ? "on" : "end")) {
    notes->list.items[*open - 1].span.end = comment->span.end;
    *open = 0;
  }
}

void note_comment(Notes *notes, const Token *comment) {
  track_stretch(notes, comment, TRIVIA_OFF, &notes->open_off);
  track_stretch(notes, comment, TRIVIA_GENERATED, &notes->open_generated);
  note_trivia(notes, TRIVIA_COMMENT, comment->span);
}

static void add_name(Notes *notes, Table *table, const char *name) {
  uint64_t key = hash_string(name);
  if (!table_get(table, key)) table_put(notes->arena, table, key, arena_string(notes->arena, name));
}

void note_name(Notes *notes, const char *name) { add_name(notes, &notes->unit->names, name); }

void note_macro(Notes *notes, const char *name) {
  note_name(notes, name);
  add_name(notes, &notes->unit->macros, name);
}

/* They name errno and the floating-point environment, but leave both as one thread would. */
static bool is_in_helpers(const Notes *notes) {
  if (!notes->open_generated) return false;
  const char *comment = notes->unit->source->bytes + notes->list.items[notes->open_generated - 1].span.begin;
  return is_marker(comment, "begin helpers");
}

void note_token(Notes *notes, const Token *token) {
  Unit *unit = notes->unit;
  const char *text = token->text;
  if ((token->kind != TOKEN_NAME && token->kind != TOKEN_STRING) || is_in_helpers(notes)) return;
  for (int r = 0; r < COUNT_OF(FENV_REGISTERS); r++) unit->touches_fenv |= !!strstr(text, FENV_REGISTERS[r]);
  if (token->kind == TOKEN_STRING) {
    unit->reads_errno |= !!strstr(text, "%m");
    return;
  }
  unit->reads_errno |= word_is_among(text, ERRNO_READERS);
  unit->touches_fenv |= word_is_among(text, FENV_NAMES) || !strncmp(text, "_MM_SET_", strlen("_MM_SET_")) ||
                        !strncmp(text, "_MM_GET_", strlen("_MM_GET_"));
}

static bool word_at(Tokens pragma, int at, const char *words) {
  return at < pragma.count && word_is_among(pragma.items[at].text, words);
}

void note_pragma(Notes *notes, Tokens pragma) {
  Table *named = word_at(pragma, 1, "threadprivate")           ? &notes->thread_private
                 : word_at(pragma, 0, "weak redefine_extname") ? &notes->linked
                                                               : NULL;
  for (int t = 0; t < pragma.count; t++) {
    note_token(notes, &pragma.items[t]);
    if (named && t) add_name(notes, named, pragma.items[t].text);
  }
}

bool pragma_is_openmp(Tokens pragma) { return word_at(pragma, 0, "omp"); }

static bool pragma_is_hint(Tokens pragma) {
  return openmp_is_hint(pragma) ||
         word_at(pragma, 0,
                 "scop endscop unroll nounroll unroll_and_jam nounroll_and_jam ivdep vector novector") ||
         (word_at(pragma, 0, "GCC") && word_at(pragma, 1, "unroll nounroll ivdep novector")) ||
         (word_at(pragma, 0, "clang") && word_at(pragma, 1, "loop"));
}

bool pragma_applies_omp(Tokens pragma) {
  return word_at(pragma, 0, "omp acc") &&
         !word_at(pragma, 1, "barrier flush taskwait taskyield threadprivate declare end");
}

bool pragma_declares_simd(Tokens pragma) {
  return word_at(pragma, 0, "omp") && word_at(pragma, 1, "declare") && word_at(pragma, 2, "simd");
}

/* A hint among code is no trivia at all. */
void note_pragma_trivia(Notes *notes, Tokens pragmas, Span span, bool has_code) {
  Trivia trivia = {TRIVIA_HINT_PRAGMA, span, .is_inert = !has_code};
  for (int p = 0; p < pragmas.count; p++) {
    Tokens pragma = lexer_split(notes->arena, pragmas.items[p].text);
    bool is_off = notes->unit->modes.ignores_openmp && pragma_is_openmp(pragma);
    if (!is_off && !pragma_is_hint(pragma)) trivia.kind = TRIVIA_DIRECTIVE;
    trivia.openmp_count += !is_off && pragma_applies_omp(pragma);
    trivia.is_inert &= pragma_is_openmp(pragma) && word_at(pragma, 1, "barrier flush taskwait taskyield");
  }
  if (pragmas.count && (trivia.kind == TRIVIA_DIRECTIVE || !has_code))
    PUSH(notes->arena, notes->list, trivia);
}

/* By position; a stretch comes before the comment that opens it. */
static int compare_trivia(const void *left, const void *right) {
  const Trivia *a = left, *b = right;
  if (a->span.begin != b->span.begin) return a->span.begin < b->span.begin ? -1 : 1;
  return (int)b->kind - (int)a->kind;
}

void notes_finish(Notes *notes) {
  if (notes->list.count) qsort(notes->list.items, (size_t)notes->list.count, sizeof(Trivia), compare_trivia);
  notes->unit->trivia = notes->list.items;
  notes->unit->trivia_count = notes->list.count;
  Tokens keywords = lexer_split(notes->arena, KEYWORDS);
  for (int k = 0; k < keywords.count; k++) note_name(notes, keywords.items[k].text);
}
