/* The user's code after preprocessing, as words that know which text and which macros gave them. */
#ifndef LOOPGP_PARSER_STREAM_H
#define LOOPGP_PARSER_STREAM_H

#include "parser/macros.h"

enum { MAIN_FILE = 0, NOWHERE = -1 };

/* The words from `first` up to `end`. */
typedef struct {
  int first, end;
} Range;

typedef struct {
  const char *text;
  const struct IfGroup *group; /* as in Token */
  int conditionals;            /* likewise */
  TokenKind kind;
  int piece;
  int partner;             /* of an opening bracket, the closing one; else 0 */
  int file;                /* as in Token */
  uint32_t offset;         /* there, of the word or of the outermost macro use that gave it */
  const char *empty_macro; /* one such just before it, if that is the only reason why it may change */
  bool follows_space, may_change;
  bool follows_omp;     /* an OpenMP or OpenACC directive applies to what starts here */
  bool follows_simd;    /* `#pragma omp declare simd` does */
  bool follows_wrapper; /* a macro that is empty, but by its name may give a directive in another build */
  Tokens pragmas;       /* those that apply */
} Word;

/* A word, or a macro use that holds the pieces of its expansion. */
typedef struct {
  const MacroUse *use;
  int first, end; /* its words */
  int parent;     /* or NOWHERE */
  int run;        /* shared by neighbours that are also neighbours in the main file; 0 if it has no text */
  int serial;
  Span text;
  uint32_t lead; /* where the text begins with the macro uses before it that expand to nothing */
} Piece;

/* The pieces at one level of expansion, while they are added. */
typedef struct {
  int piece, run, last_serial;
  uint32_t lead;
  bool has_lead, has_pragma;
} Level;

typedef struct {
  Arena *arena;
  const Macros *macros;
  LIST(Word) words;
  LIST(Piece) pieces;
  LIST(int) copies; /* by serial: how often the expansion holds that token of the main file */
  LIST(int) open_brackets;
  LIST(Level) levels;
  int run_count;
  bool ignores_openmp;
  bool next_follows_wrapper, next_follows_simd, next_may_change;
  Tokens next_pragmas;
  const char *next_empty_macro;
} Stream;

Stream stream_new(Arena *arena, const Macros *macros);
/* Adds all that the outermost token `origin` expanded to. */
void stream_add(Stream *stream, const Token *origin, Tokens tokens);

typedef struct {
  Span span;         /* as in Node */
  uint32_t lead;     /* as in Piece */
  int argument_uses; /* as in Node */
} Place;

Place stream_place(const Stream *stream, Range range);
/* The main file's text that the words came from, with whole macro uses. */
Span stream_origin(const Stream *stream, Range range);
/* The outermost object-like macro that expands to exactly `range`, or NULL. */
const char *stream_macro(const Stream *stream, Range range);
bool stream_is_system_use(const Stream *stream, Range range, const char *macro);
/* The outermost object-like use that starts at `range.first` and lies in `range`, or NULL. */
const Piece *stream_leading_macro(const Stream *stream, Range range);
/* Narrows `valid` to the words at which the macros of `range` have the same definitions. */
Range stream_validity(const Stream *stream, Range range, Range valid);

#endif
