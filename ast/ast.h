/* C as a typed tree that remembers its spelling. Trees are immutable, and may share subtrees. */
#ifndef LOOPGP_AST_AST_H
#define LOOPGP_AST_AST_H

#include "ast/modes.h"
#include "base/source.h"
#include "base/table.h"

typedef struct Type Type;
typedef struct Node Node;
typedef struct Function Function;

typedef enum {
  TYPE_OTHER, /* functions, vectors, and whatever else is not understood */
  TYPE_VOID,
  TYPE_BOOL,
  TYPE_INTEGER, /* also characters and enums */
  TYPE_FLOAT,
  TYPE_COMPLEX,
  TYPE_POINTER,
  TYPE_ARRAY,
  TYPE_RECORD
} TypeKind;

typedef struct {
  const char *name; /* empty for an anonymous member */
  const Type *type;
  int64_t offset; /* in bytes */
  bool is_bit_field;
  bool type_may_change; /* as in Var */
} Field;

struct Type {
  TypeKind kind;
  int64_t size; /* in bytes; 0 if incomplete or of variable length */
  bool is_signed, is_enum, is_union;
  bool is_const, is_volatile, is_atomic, is_restrict;
  const Type *element; /* of a pointer, an array or a complex number */
  int64_t length;      /* of an array; 0 if unknown or variable */
  const Field *fields; /* of a record */
  int field_count;
  const char *spelling;  /* as clang prints it, with typedef names and qualifiers */
  const char *canonical; /* without typedefs and top-level qualifiers; an enum gives its integer type */
};

typedef enum { STORAGE_LOCAL, STORAGE_PARAMETER, STORAGE_STATIC, STORAGE_GLOBAL, STORAGE_THREAD } Storage;

/* Of zero and the initial elements of a small table of integers. Only a hint, since -D may change them. */
typedef struct {
  bool is_known;
  int least, greatest;
} ElementRange;

/* One per declared object, compared by address. */
typedef struct {
  const char *name;
  const Type *type;          /* an array parameter has its adjusted pointer type */
  const Type *declared_type; /* for an array parameter, the array type as written; else NULL */
  Storage storage;
  Span where;
  const Node *initializer; /* of a global or a static, if it is a scalar and visible */
  ElementRange element_range;
  bool is_register;
  bool is_internal;      /* a global that no other file can name */
  bool is_generated;     /* by ast/build.h, and so compared by name */
  bool is_address_taken; /* by `&`, or as an array that decays other than under a subscript */
  bool
      type_may_change; /* its type is spelled through a macro or a project's typedef, so -D could change it */
  bool may_be_alias;   /* a global with an alias, weak or asm-label attribute */
  /* Where `type_may_change`, the declaration of a local or a parameter around its name, with its macros but
     without storage class and top-level const; NULL if there is no such text. */
  const char *before_name, *after_name;
} Var;

static inline bool var_is_automatic(const Var *var) {
  return var->storage == STORAGE_LOCAL || var->storage == STORAGE_PARAMETER;
}

typedef enum {
  /* Expressions. Their kids follow. */
  NODE_INTEGER,  /* `value`; also a character, an enum constant and a constant sizeof, which have a `name` */
  NODE_FLOAT,    /* `real`, spelled `name` */
  NODE_STRING,   /* spelled `name` */
  NODE_VAR,      /* `var` */
  NODE_FUNCTION, /* `function`, other than as the callee of a direct call */
  NODE_PAREN,    /* operand */
  NODE_UNARY,    /* operand, with `op` */
  NODE_BINARY,   /* left, right, with `op` */
  NODE_ASSIGN,   /* target, value; `op` is OP_NONE for `=`, or the operator of a compound assignment */
  NODE_CONDITIONAL, /* condition, then, else */
  NODE_CAST,        /* operand; `is_implicit` for a conversion that changes the type, array decay included */
  NODE_INDEX,       /* pointer, index: in this order, however they were written */
  NODE_MEMBER,      /* record or, with `is_arrow`, pointer; `field` */
  NODE_CALL,        /* arguments; `function` is the callee. An indirect call is NODE_UNKNOWN */
  NODE_INIT_LIST,   /* the initializers that were written; a compound literal is a NODE_CAST of one */
  NODE_TEXT,        /* generated C text in `name`, printed as it is; needs no parentheses */
  /* Statements. An absent kid is NULL. */
  NODE_EXPRESSION, /* expression */
  NODE_DECLARE,    /* initializer; `var`. One for each declarator, always inside a NODE_DECLARATIONS */
  NODE_DECLARATIONS,
  NODE_BLOCK,
  NODE_IF,     /* condition, then, else */
  NODE_FOR,    /* initial statement, condition, step expression, body */
  NODE_WHILE,  /* condition, body */
  NODE_DO,     /* condition, body */
  NODE_SWITCH, /* expression, body */
  NODE_CASE,   /* constant (NULL for `default`), statement */
  NODE_LABEL,  /* statement; `name` */
  NODE_GOTO,   /* `name` */
  NODE_BREAK,
  NODE_CONTINUE,
  NODE_RETURN, /* value */
  NODE_EMPTY,
  NODE_PRAGMA,  /* generated: its clauses, then its statement; `name` is the words before the clauses */
  NODE_COMMENT, /* generated: `name`, with its delimiters */
  /* Either. */
  /* Generated C that has no kind of its own. `name` is a pattern, in which `0 stands for the first kid as an
     argument, @0 for it as an operand, and `* for all kids between commas. `value` is its Precedence. */
  NODE_FORM,
  NODE_ASSERT, /* condition: one whole use of the standard `assert`; NULL under NDEBUG */
  NODE_UNKNOWN /* anything else, described by `name`, with any effect; its kids are those that libclang shows
                */
} NodeKind;

/* The `name` of a NODE_UNKNOWN that is one. */
#define INDIRECT_CALL "call through a pointer"

typedef enum {
  OP_NONE,
  OP_ADD,
  OP_SUB,
  OP_MUL,
  OP_DIV,
  OP_REM,
  OP_SHL,
  OP_SHR,
  OP_AND,
  OP_OR,
  OP_XOR,
  OP_LT,
  OP_LE,
  OP_GT,
  OP_GE,
  OP_EQ,
  OP_NE,
  OP_LOGICAL_AND,
  OP_LOGICAL_OR,
  OP_COMMA,
  OP_PLUS,
  OP_NEGATE,
  OP_COMPLEMENT,
  OP_NOT,
  OP_ADDRESS,
  OP_DEREFERENCE,
  OP_REAL,
  OP_IMAGINARY,
  OP_PRE_INCREMENT,
  OP_PRE_DECREMENT,
  OP_POST_INCREMENT,
  OP_POST_DECREMENT
} Op;

struct Node {
  NodeKind kind;
  Op op;
  const Type *type; /* NULL for a statement */
  const Node *const *kids;
  int kid_count;

  const Var *var;
  const Field *field;
  const Function *function;
  /* Of a call through a pointer: the functions of this file that it is likely to reach. Only a guess. */
  const Function *const *targets;
  int target_count;
  const char *name;
  int64_t value;
  double real;
  bool is_implicit, is_arrow;
  bool is_symbolic; /* an enum constant, a sizeof or an offsetof: another -D may change `value`, but not
                       `name` */

  /* Text of the main file that spells exactly this node and nothing else, so that it can be copied elsewhere
     or replaced: plain code, a whole macro use, or a part of a macro's argument. A statement's includes its
     `;`. None for a piece of a macro's body, code in a header, or a generated node. */
  Span span;
  /* Where messages point: `span`, or else the macro use that the node came from. */
  Span where;
  /* The object-like macro whose whole expansion this node is; the outermost, if several. */
  const char *macro;
  /* A token of this very node (not of its kids) comes from an object-like macro that no enclosing node's
     `macro` names, as the 2 in `3 * N` after `#define N 2 + 1`. No proof may use it, and it is printed only
     as part of a node with a span. */
  bool is_macro_fragment;
  /* For a copy whose kids were replaced, the parsed node whose text it reuses; else NULL. */
  const Node *original;

  /* Only for printing. A parsed cast or call whose type or callee is a macro has that spelling in `name`, and
     a NODE_DECLARE its declarator. */
  const char *specifiers; /* of a NODE_DECLARE: what comes before all declarators */
  int argument_uses; /* how often macros use `span`, if it is in an argument; -1 if they quote or paste it */
  bool is_reversed;  /* a NODE_INDEX written as `i[a]` */
  bool is_respelled; /* its text, or that of a kid, has a loop's variable under sizeof or typeof */

  int loop_number; /* of a loop in a function of the main file: 1, 2, ... in preorder; else 0. `do {} while
                      (0)` has none */
  /* The user's own OpenMP or OpenACC directive applies to this very statement, and is more than a hint. */
  bool has_user_omp;
  const struct OmpDirective *directive; /* see ast/openmp.h; never NULL with `has_user_omp` */
};

struct Function {
  const char *name;
  const Type *result;
  const Var *const *parameters;
  int parameter_count;
  const Node *body; /* NULL if the file and its headers do not define it */
  Span span;        /* of the whole definition, if it is in the main file */
  int loop_count;
  /* If the body is a portable copy from another file, the symbol that vouches for it; see
   * driver/other_files.h. */
  const char *summary_symbol;
  const char *signature; /* its type, spelled as a Type's `canonical` */
  bool is_static, is_inline, is_variadic, never_returns;
  bool is_from_system;  /* a builtin, or declared in a system header and not defined by the user */
  bool is_replaceable;  /* another definition may win at link time (weak, ifunc), or the body's text would
                           mean something else where it is called (other macros are in force) */
  bool is_interposable; /* in a -fPIC build, whether or not this is one, another library may replace it */
  bool is_declare_simd; /* under `#pragma omp declare simd`, so it may run no OpenMP construct */
  bool hides_locals; /* text that is kept as a name, such as `sizeof *p`, mentions a local or a parameter */
};

typedef enum {
  TRIVIA_COMMENT,
  TRIVIA_HINT_PRAGMA, /* harmless to drop from a rewritten copy: scop, GCC unroll, GCC ivdep, omp simd */
  TRIVIA_CONDITIONAL, /* #if and its kin, one entry a directive */
  TRIVIA_LINE,        /* #line */
  TRIVIA_DIRECTIVE,   /* any other directive or _Pragma */
  TRIVIA_OFF,         /* from `// loopgp off` through `// loopgp on` */
  TRIVIA_GENERATED    /* from `// loopgp begin` through `// loopgp end`, in either style of comment */
} TriviaKind;

typedef struct {
  TriviaKind kind;
  Span span;
  int openmp_count; /* how many directives it gives that apply to the next statement */
  bool is_inert;    /* it applies to no statement, as `#pragma omp barrier` does not */
} Trivia;

typedef struct {
  const char *name;
  const char *text; /* its parameters and its body */
} MacroDefinition;

/* A parsed file. */
typedef struct {
  const Source *source;
  const Function *const *functions; /* those defined in the main file, in order */
  int function_count;
  const Trivia *trivia; /* by position */
  int trivia_count;
  Table names;  /* by hash_string: every identifier in the file, every macro, every file-scope name */
  Table macros; /* by hash_string: every macro's name */
  LIST(MacroDefinition) definitions; /* each #define outside system headers, skipped ones too */
  int standard;                      /* 1989, 1999, 2011, 2017 or 2023 */
  int long_bytes, pointer_bytes;
  bool reads_errno, touches_fenv;
  CompileModes modes;
  const struct Preprocessing *preprocessing; /* see ast/preprocessing.h */
} Unit;

#endif
