/* What the loops of a fast path are written with: bounds, hints to the compiler, and square roots. */

/*@ loopgp_min */
#define loopgp_min(a, b) ((a) < (b) ? (a) : (b))

/*@ loopgp_max */
#define loopgp_max(a, b) ((a) > (b) ? (a) : (b))

/*@ loopgp_floor_divide */
#define loopgp_floor_divide(a, b) ((a) / (b) - ((a) / (b) * (b) > (a)))

/*@ loopgp_keep_loop */
#ifdef __GNUC__
/* Emits nothing, but keeps the compiler from unrolling, jamming or interchanging the loop. */
#define loopgp_keep_loop() __asm__ __volatile__("")
#else
#define loopgp_keep_loop() ((void)0)
#endif

/*@ loopgp_fetch_rows */
/* Asks for the block of rows after that of `a` and `b`: all of it if they lie end to end, else its first row.
 */
#define loopgp_fetch_rows(a, b, rows, step, length)                                                          \
  loopgp_fetch(loopgp_bytes(&(a)), loopgp_bytes(&(b)) - loopgp_bytes(&(a)), (rows##u),                       \
               sizeof(a) * loopgp_bytes(step), sizeof(a) * loopgp_bytes(length))
#define loopgp_fetch(at, pitch, rows, done, all)                                                             \
  __builtin_prefetch(                                                                                        \
      (const void *)((at) + rows * (pitch) + ((pitch) <= (all) + (all) / 4) * (rows - 1) * (done)))
#define loopgp_bytes(x) ((__UINTPTR_TYPE__)(x))

/*@ loopgp_until_line: loopgp_min */
/* Where `a`, the element at `from`, is not the first of a cache line: the index of that line's last. Else, or
   if that is less, `last`. */
#define loopgp_until_line(a, from, last)                                                                     \
  (loopgp_line_left(a) ? (from) + loopgp_min(loopgp_line_left(a) - 1, (last) - (from)) : (last))
#define loopgp_line_left(a) ((int)(-(__UINTPTR_TYPE__)(&(a)) % 64 / sizeof(a)))

/*@ loopgp_line_offset */
#define loopgp_line_offset(a) ((int)((__UINTPTR_TYPE__)(&(a)) % 64 / sizeof(a)))

/*@ LOOPGP_UNROLL */
#if defined __clang__ && !defined unroll
#define LOOPGP_UNROLL _Pragma("unroll")
#elif defined __GNUC__ && __GNUC__ >= 8
#define LOOPGP_UNROLL _Pragma("GCC unroll 32")
#else
#define LOOPGP_UNROLL
#endif

/*@ LOOPGP_LANES */
#define LOOPGP_PRAGMA(words_) _Pragma(#words_)
#ifdef __clang__
/* Under `omp simd`, clang unrolls so short a loop before it looks for vectors, and then finds none. */
#define LOOPGP_LANES(width_, vectors_)                                                                       \
  LOOPGP_PRAGMA(clang loop vectorize(assume_safety) vectorize_width(width_) interleave_count(vectors_)       \
                    unroll(disable))
#else
#define LOOPGP_LANES(width_, vectors_) LOOPGP_PRAGMA(omp simd simdlen(width_))
#endif

/*@ loopgp_restrict */
#define loopgp_restrict __restrict__

/*@ LOOPGP_OUTLINED */
#if defined __clang__ && defined __AVX512F__ /* it would split each vector of 512 bits in two */
#define LOOPGP_OUTLINED static __attribute__((__noinline__, __unused__, __min_vector_width__(512)))
#else
#define LOOPGP_OUTLINED static __attribute__((__noinline__, __unused__))
#endif

/*@ LOOPGP_QUIET_BEGIN LOOPGP_QUIET_END: LOOPGP_FAST */
#ifdef __clang__
#define LOOPGP_QUIET_BEGIN
#define LOOPGP_QUIET_END
#else
/* gcc would warn of directives where OpenMP is off, and of paths through the new loops that the guard rules
   out. Your own loops still draw every true warning. */
/* clang-format off */
#define LOOPGP_QUIET_BEGIN \
  _Pragma("GCC diagnostic push") \
  _Pragma("GCC diagnostic ignored \"-Wpragmas\"") \
  _Pragma("GCC diagnostic ignored \"-Wunknown-pragmas\"") \
  _Pragma("GCC diagnostic ignored \"-Waggressive-loop-optimizations\"") \
  _Pragma("GCC diagnostic ignored \"-Warray-bounds\"") \
  _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"") \
  _Pragma("GCC diagnostic ignored \"-Wstringop-overflow\"") \
  _Pragma("GCC diagnostic ignored \"-Wuse-after-free\"")
/* clang-format on */
#define LOOPGP_QUIET_END _Pragma("GCC diagnostic pop")
#endif
#if LOOPGP_FAST && defined __clang__
/* For a loop that stays scalar, clang blames whichever function it is inlined into. */
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

/*@ loopgp_sqrt loopgp_sqrtf: LOOPGP_FAST */
#if LOOPGP_FAST && !defined loopgp_sqrt
/* Square roots of what is never negative: they need not set errno, so they vectorize. */
#if defined __clang__ && __clang_major__ >= 18
#define loopgp_sqrt(x) __builtin_elementwise_sqrt((double)(x))
#define loopgp_sqrtf(x) __builtin_elementwise_sqrt((float)(x))
#elif __GNUC__ >= 7 && !defined __cplusplus && (defined __SSE2_MATH__ || defined __aarch64__)
__extension__ extern _Float64 __builtin_sqrtf64(_Float64) __attribute__((__const__));
__extension__ extern _Float32 __builtin_sqrtf32(_Float32) __attribute__((__const__));
#define loopgp_sqrt(x) ((double)__builtin_sqrtf64(x))
#define loopgp_sqrtf(x) ((float)__builtin_sqrtf32(x))
#else
#define loopgp_sqrt(x) sqrt(x)
#define loopgp_sqrtf(x) sqrtf(x)
#endif
#endif

/*@ loopgp_select loopgp_selectf: LOOPGP_HELPER */
#if LOOPGP_FAST && !defined loopgp_select
#define loopgp_select loopgp_select
/* `holds_ ? yes_ : no_` for a condition of 0 or 1, by bits: gcc would turn a plain choice back into a branch.
 */
#define LOOPGP_SELECT(name_, real_, bits_)                                                                   \
  LOOPGP_HELPER real_ name_(int holds_, real_ yes_, real_ no_) {                                             \
    bits_ one_, other_;                                                                                      \
    __builtin_memcpy(&one_, &yes_, sizeof one_), __builtin_memcpy(&other_, &no_, sizeof other_);             \
    one_ = (one_ & -(bits_)holds_) | (other_ & ~-(bits_)holds_);                                             \
    __builtin_memcpy(&yes_, &one_, sizeof one_);                                                             \
    return yes_;                                                                                             \
  }
LOOPGP_SELECT(loopgp_select, double, __INT64_TYPE__)
LOOPGP_SELECT(loopgp_selectf, float, __INT32_TYPE__)
#endif
