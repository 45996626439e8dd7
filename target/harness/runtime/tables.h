/* This folder is not linked into loopgp. It is the source of the harness, a program of its own that the
   downstream compiler builds with the user's file and with tables of these types. calibration.c is another
   such program. */
#ifndef LOOPGP_TARGET_HARNESS_RUNTIME_TABLES_H
#define LOOPGP_TARGET_HARNESS_RUNTIME_TABLES_H

typedef enum {
  SHAPE_BYTES,
  SHAPE_FLAG, /* 0 or 1: a bool or an enum */
  SHAPE_SIGNED,
  SHAPE_UNSIGNED,
  SHAPE_FLOAT,
  SHAPE_POINTER,
  SHAPE_PARTS
} ShapeKind;

/* `count` neighbours of one shape within a struct. In a union, a byte belongs to the first that uses it. */
typedef struct {
  long offset, count;
  int shape;
} Part;

/* A type that is not an array; arrays are runs of their innermost element. */
typedef struct {
  ShapeKind kind;
  long bytes;
  int pointee;
  const Part *parts;
  int part_count;
} Shape;

typedef struct {
  const char *name;
  int shape;
  long bytes; /* 0 for a global, whose size the program tells, and for an array of variable length */
  int is_compared;
  int is_scratch; /* a pointer, whose block is not compared */
} Input;

enum { MAX_PLACE_DEPTH = 5 };

/* An address: that of an input plus the first offset, and for each further one, the pointer there plus it. */
typedef struct {
  int input, depth;
  long offsets[MAX_PLACE_DEPTH];
} Place;

typedef enum {
  POKE_INTEGER,  /* stores `value`, in `bytes`, at `place` */
  POKE_POINTER,  /* stores the address `other` at `place` */
  POKE_DIAGONAL, /* enlarges `count` floats of `bytes` each, `value` bytes apart from `place` on */
  POKE_TOUCH     /* makes the memory from `place` to `other` exist */
} PokeKind;

/* A change to the seeded values. */
typedef struct {
  PokeKind kind;
  Place place, other;
  long long value;
  long bytes, count;
} Poke;

/* The kinds of seeded values: positive; tiny, so that they are valid indices; of either sign. */
enum { STYLE_POSITIVE, STYLE_TINY, STYLE_MIXED, STYLE_COUNT };
enum { VERSION_ORIGINAL, VERSION_WRITTEN, VERSION_EAGER /* without the work threshold */, VERSION_COUNT };
enum { MAX_INPUTS = 192, MAX_THREAD_COUNTS = 4, WALL_TIME_FACTOR = 20 };

#define OUT_OF_TIME "it does not finish"
#define FLOAT_TOLERANCE 1e-3
#define DOUBLE_TOLERANCE 1e-8

/* One region. A probe runs a version of its text on the inputs at these addresses. */
typedef struct {
  const Input *inputs;
  int input_count;
  void (*find_globals)(void **addresses, unsigned long *sizes);
  void (*probes[VERSION_COUNT])(void **addresses);
  int is_tolerant; /* floating-point sums may have been reordered */
} Subject;

typedef struct {
  int subject, style;
  long reach;      /* how far from its target a pointer can be used */
  long pitch;      /* between the targets of neighbouring pointers in memory */
  int shares_rows; /* such pointers are equal in pairs */
  int threads[MAX_THREAD_COUNTS];
  unsigned seconds; /* of processor time, after which the original is given up */
  const Poke *pokes;
  int poke_count;
} Case;

typedef struct {
  const Shape *shapes;
  const Subject *subjects;
  int subject_count;
  const Case *cases;
  int case_count;
} Tables;

extern const Tables loopgp_tables;
/* Called by a rewritten region whose guard has held. */
void loopgp_fast_path(void);

#endif
