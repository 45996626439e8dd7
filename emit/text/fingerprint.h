/* Fingerprints of C, in which layout does not count. They are stored in users' files, so whatever
   changes one needs a new STAMP_VERSION. */
#ifndef LOOPGP_EMIT_TEXT_FINGERPRINT_H
#define LOOPGP_EMIT_TEXT_FINGERPRINT_H

#include "ast/ast.h"
#include "emit/text/blocks.h"
#include "parser/lexer.h"

uint32_t fingerprint_tokens(Tokens tokens, uint32_t seed);
/* Of the words of the comments in `span`, from the offset `from` on, however they are broken into lines. */
uint32_t fingerprint_comments(const Source *source, Span span, uint32_t from, uint32_t seed);
/* Of what a proof may use about the loops at `place`: its function, and what that calls, names and expands.
   `unit` has the originals in place of its `blocks`. `generated` is the nest's guard and fast path. */
uint32_t fingerprint_context(const Unit *unit, MarkedBlocks blocks, const Function *function, Span place,
                             Tokens generated);

#endif
