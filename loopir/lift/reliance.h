/* What the proof of one region relies on, found by following names from its text through macros and
   declarations. */
#ifndef LOOPGP_LOOPIR_LIFT_RELIANCE_H
#define LOOPGP_LOOPIR_LIFT_RELIANCE_H

#include "loopir/lift/restate.h"
#include "loopir/region.h"

#define RESTRICT_WORDS "restrict __restrict __restrict__"

/* What the proof takes from a piece of text. */
typedef enum {
  ROLE_DECLARATION, /* types, but no sizes or values */
  ROLE_NEARBY,      /* the rest of the function: also which variables it reads and writes */
  ROLE_NEST,        /* the nest and its callees: all but the values of literals that macros name */
  ROLE_STACK        /* the length of an array in a callee: those too */
} Role;

typedef struct {
  const Lexeme *name;
  int position;
  Role role;
  bool is_member;
} Use;

typedef enum {
  PIN_ANY_LITERAL, /* any other pin of the macro implies it */
  PIN_NUMBER_TYPE,
  PIN_WORDS, /* of a declaration, or outside the nest */
  PIN_CODE
} PinKind;

typedef struct {
  const Lexeme *macro;
  const Node *test;
  PinKind kind;
} MacroPin;

typedef struct {
  const char *name;
  Stretch text;
} CalleeText;

typedef struct {
  Arena *arena, *scratch;
  const Region *region;
  const Preprocessing *preprocessing;
  bool needs_restrict;      /* the guard cannot test overlap in its place */
  bool fixes_literals;      /* since one may choose a name, a type or a header */
  const char *stack_arrays; /* the declarators of the callees' arrays */
  Restater restater;
  LIST(Use) uses;
  LIST(CalleeText) callees;
  Table seen;
  LIST(MacroPin) pins;
  int horizon; /* the end of the last text that was read */
  bool doubts_restrict, uses_literals;
  Refusal why;
} Reliance;

/* reliance.c: fills in all from `restater` on. */
void reliance_trace(Reliance *r);
void reliance_use_tokens(Reliance *r, DirectiveTokens tokens, int position, Role role);
void reliance_refuse(Reliance *r, const char *text);

/* reliance_macros.c: adds the conditions or the pin for a name that another build may define otherwise than
   by `present`, which may be NULL. */
void reliance_fix_macro(Reliance *r, Use use, const MacroChange *present);

#endif
