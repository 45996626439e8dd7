/* Building trees of generated code. Only the printer turns them into text.

   Generated variables are told apart by name, so two calls of build_name give equal nodes. */
#ifndef LOOPGP_AST_BUILD_H
#define LOOPGP_AST_BUILD_H

#include "ast/node.h"
#include "ast/syntax.h"

const Type *type_int(void);
const Type *type_double(void);
/* For a value whose type nothing asks about. */
const Type *type_other(void);

/* Expressions */

const Node *build_name(Arena *arena, const Type *type, const char *name);
/* A literal without a suffix, whatever its size. */
const Node *build_int(Arena *arena, int64_t value);
/* A floating literal, spelled as given. */
const Node *build_real(Arena *arena, double value, const char *spelling);
/* A comparison or a logical operation is an int; any other takes the wider of its operands' types. */
const Node *build_binary(Arena *arena, Op op, const Node *left, const Node *right);
/* Either side may be NULL, which is left out. */
const Node *build_and(Arena *arena, const Node *left, const Node *right);
const Node *build_unary(Arena *arena, Op op, const Node *operand);
/* `op` is OP_NONE for `=`. */
const Node *build_assign(Arena *arena, Op op, const Node *target, const Node *value);
const Node *build_conditional(Arena *arena, const Node *condition, const Node *then, const Node *otherwise);
const Node *build_index(Arena *arena, const Type *type, const Node *pointer, const Node *index);
/* Always written, as `(spelling)operand`. */
const Node *build_cast(Arena *arena, const Type *type, const char *spelling, const Node *operand);
/* A NODE_FORM; see ast/ast.h for its pattern. It is a statement if `type` is NULL. */
const Node *build_form(Arena *arena, const Type *type, Precedence precedence, const char *pattern,
                       Nodes kids);
/* A form that calls a function or a macro. */
const Node *build_call(Arena *arena, const Type *type, const char *name, Nodes arguments);

/* Statements */

const Node *build_statement(Arena *arena, const Node *expression);
/* Declares a name from build_name as `declaration`, such as "const int n"; `initializer` may be NULL. */
const Node *build_declaration(Arena *arena, const Node *name, const char *declaration,
                              const Node *initializer);
/* The same in two parts, such as "double" and "*p", so that declarations with equal specifiers can be joined.
 */
const Node *build_declarator(Arena *arena, const Node *name, const char *specifiers, const char *declarator,
                             const Node *initializer);
/* `(void)expression;` */
const Node *build_discard(Arena *arena, const Node *expression);
const Node *build_block(Arena *arena, Nodes statements);
/* `otherwise` may be NULL. */
const Node *build_if(Arena *arena, const Node *condition, const Node *then, const Node *otherwise);
/* `initial` is a statement or NULL. */
const Node *build_for(Arena *arena, const Node *initial, const Node *condition, const Node *step,
                      const Node *body);
/* `value` may be NULL. */
const Node *build_return(Arena *arena, const Node *value);
/* `words` is such as "omp parallel for", and each clause an expression, usually a call. */
const Node *build_pragma(Arena *arena, const char *words, Nodes clauses, const Node *statement);
/* `text` includes its delimiters. One that `trails` ends the line of the statement before it. */
const Node *build_comment(Arena *arena, const char *text, bool trails);

#endif
