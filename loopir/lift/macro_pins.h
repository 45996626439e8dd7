/* Conditions for the guard on what a macro expands to, for macros that no #if can vouch for. They quote the
   expansion and do not evaluate it, and the compiler folds them to constants. */
#ifndef LOOPGP_LOOPIR_LIFT_MACRO_PINS_H
#define LOOPGP_LOOPIR_LIFT_MACRO_PINS_H

#include "ast/node.h"
#include "ast/preprocessing.h"

/* Each of these reads the macros that the definition mentions as they are at `position`. */

/* One literal, or arithmetic on ints in parentheses. */
bool definition_is_literal(const MacroChange *definition, int position);
/* Only words such as `inline` and `restrict`, and attributes and pragmas that no proof uses.
   `admits_storage` adds `static` and `extern`. */
bool definition_is_decoration(const MacroChange *definition, int position, bool admits_storage);
bool definition_mentions(const MacroChange *definition, const char *words);

/* That the macro expands as by `definition`; NULL if that cannot be written. */
const Node *pin_expansion(Arena *arena, const Lexeme *macro, const MacroChange *definition);
/* That it is one literal: of any type, or with `keeps_type` of that of `definition`. */
const Node *pin_literal(Arena *arena, const Lexeme *macro, const MacroChange *definition, bool keeps_type);
/* Whether pin_literal holds for this very definition. */
bool definition_is_one_literal(const MacroChange *definition);

#endif
