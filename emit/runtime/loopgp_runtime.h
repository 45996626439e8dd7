/* The run-time of loopgp: what rewritten loops call. `loopgp --runtime-header` writes this file anew.

   It is C89 and C++. It includes nothing, so it fixes no feature macro and meets no declaration of yours:
   it reaches the C library under names of its own. Local names end in _ to keep clear of your macros.
   A comment with @ opens a section, and lists what that defines and, after the colon, what it needs. A
   rewritten file that does not include this header holds the sections that it uses. */
#define LOOPGP_RUNTIME_VERSION 1
#if defined LOOPGP_RUNTIME_WANTED && LOOPGP_RUNTIME_WANTED != LOOPGP_RUNTIME_VERSION
#error "another version of loopgp wrote this header: run loopgp again on the file that includes it"
#endif
/* NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables,bugprone-integer-division) */

/*@ LOOPGP_FAST */
#ifndef LOOPGP_FAST
#if defined _OPENMP || defined LOOPGP_OPENMP
#define LOOPGP_OMP
#endif
#if defined LOOPGP_NEVER || !defined __GNUC__ || !defined __UINTPTR_TYPE__
#define LOOPGP_FAST 0
#elif defined int || defined long || defined double || defined static
#define LOOPGP_FAST 0
#elif defined __cplusplus && !defined __clang__ && __GNUC__ < 13 && !defined LOOPGP_OMP
#define LOOPGP_FAST 0 /* it would warn of each OpenMP directive */
#else
#define LOOPGP_FAST 1
#endif
#endif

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

/*@ loopgp_pays */
#ifdef LOOPGP_ALWAYS
#define loopgp_pays(condition) 1
#else
#define loopgp_pays(condition) (condition)
#endif

/*@ loopgp_restrict */
#define loopgp_restrict __restrict__

/*@ LOOPGP_OUTLINED */
#define LOOPGP_OUTLINED static __attribute__((__noinline__, __unused__))

/*@ LOOPGP_OMP_BEGIN LOOPGP_OMP_END: LOOPGP_FAST */
#if defined LOOPGP_OMP || defined __clang__
#define LOOPGP_OMP_BEGIN
#define LOOPGP_OMP_END
#else
#define LOOPGP_OMP_BEGIN _Pragma("GCC diagnostic push") LOOPGP_OMP_QUIET
#define LOOPGP_OMP_QUIET _Pragma("GCC diagnostic ignored \"-Wunknown-pragmas\"")
#define LOOPGP_OMP_END _Pragma("GCC diagnostic pop")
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

/*@ loopgp_quote */
#define loopgp_quote(tokens) #tokens

/*@ loopgp_same_text: loopgp_quote */
#define loopgp_same_text(a, b) (__builtin_strcmp(loopgp_quote(a), loopgp_quote(b)) == 0)

/*@ loopgp_is_literal loopgp_is_like: LOOPGP_FAST loopgp_quote */
#if LOOPGP_FAST && !defined loopgp_is_literal
#define loopgp_is_literal(macro) (loopgp_literal_kind(loopgp_quote((macro))) != 0)
#define loopgp_is_like(macro, like) loopgp_are_alike(loopgp_quote((macro)), "(" #like ")")
#define loopgp_are_alike(a, b) (loopgp_literal_kind(a) && loopgp_literal_kind(a) == loopgp_literal_kind(b))
/* A number for the type of the constant in a text, or 0 if it holds more. The optimizer works it out. */
#define LOOPGP_LITERAL_KIND(text)                                                                            \
  __extension__({                                                                                            \
    const char *digits_ = &(text)[__builtin_strspn(text, "(-")];                                             \
    const char *point_ = digits_ + __builtin_strspn(digits_, "0123456789");                                  \
    const char *power_ = point_ + __builtin_strspn(point_, ".0123456789");                                   \
    const int has_power_ = (*power_ | 32) == 'e';                                                            \
    const char *suffix_ = has_power_ ? power_ + 2 + __builtin_strspn(power_ + 2, "0123456789") : power_;     \
    const char *end_ = suffix_ + __builtin_strspn(suffix_, "fFlLuU");                                        \
    const int kind_ = suffix_ > point_ ? 1 : 2 + (point_ - digits_ > 9) * (int)(point_ - digits_);           \
    *digits_ == '"' ? !__builtin_strcmp(digits_ + 1 + __builtin_strcspn(digits_ + 1, "\""), "\")")           \
    : power_ == digits_ || end_[__builtin_strspn(end_, ")")]                                                 \
        ? 0                                                                                                  \
        : kind_ * 4096 + (int)(end_ - suffix_) * 256 + (end_ > suffix_ ? *suffix_ | 32 : 0);                 \
  })
#if !defined __clang_version__ && (__STDC_HOSTED__ || defined __OPTIMIZE__)
/* gcc inlines nothing into a function whose `target` attribute names another arch. The simulators need a
   call, and see this macro of clang's even where they read a file as gcc would. */
#define loopgp_literal_kind(text) LOOPGP_LITERAL_KIND(text)
#elif __STDC_HOSTED__
extern __inline__ __attribute__((__gnu_inline__, __always_inline__)) int
loopgp_literal_kind(const char *text_) {
  return LOOPGP_LITERAL_KIND(text_);
}
#else
#define loopgp_literal_kind(text) 0
#endif
#endif

/*@ LOOPGP_HELPER: LOOPGP_FAST */
#ifndef LOOPGP_HELPER
#define LOOPGP_HELPER static __inline__ __attribute__((__unused__))
#endif

/*@ loopgp_add_up loopgp_add_upf: LOOPGP_HELPER */
#if LOOPGP_FAST && !defined loopgp_add_up
#define loopgp_add_up loopgp_add_up
#if defined __OPTIMIZE__ && !defined __ASSOCIATIVE_MATH__ && !defined __FAST_MATH__ &&                       \
    (defined __SSE2_MATH__ || defined __aarch64__)
#define LOOPGP_ADDS_VECTORS 1
#else
#define LOOPGP_ADDS_VECTORS 0
#endif
#ifdef __AVX512F__
#define LOOPGP_VECTOR __attribute__((__vector_size__(64)))
#elif defined __AVX2__
#define LOOPGP_VECTOR __attribute__((__vector_size__(32)))
#else
#define LOOPGP_VECTOR __attribute__((__vector_size__(16)))
#endif
/* Adds terms to a sum one by one, or with vectors where that gives the same bits and flags: while the sum
   stays between two powers of two, each addition rounds its term to the same unit, and those units add up
   exactly in any order. Only a tie depends on the sum's last bit, so twin sums that differ in that bit reveal
   one. */
#define LOOPGP_ADD_UP(name, T, I, digits, top)                                                               \
  LOOPGP_HELPER T name##_each(T sum_, const T *terms_, long count_) {                                        \
    for (; count_ > 0; count_--) sum_ += *terms_++;                                                          \
    return sum_;                                                                                             \
  }                                                                                                          \
  LOOPGP_HELPER T name##_block(T sum_, const T *terms_, long count_) {                                       \
    typedef T reals_ LOOPGP_VECTOR;                                                                          \
    typedef I words_ LOOPGP_VECTOR;                                                                          \
    const long lanes_ = sizeof(reals_) / sizeof(T);                                                          \
    const I one_ = (I)1 << digits, size_ = (I)top << digits | (one_ - 1);                                    \
    reals_ a_ = {0}, b_, twin_a_, twin_b_, x_, y_;                                                           \
    words_ flaws_ = {0}, word_;                                                                              \
    I bits_, room_, flaw_ = 0;                                                                               \
    T unit_, limit_, total_ = 0;                                                                             \
    long k_;                                                                                                 \
    __builtin_memcpy(&bits_, &sum_, sizeof sum_);                                                            \
    room_ = bits_ & (one_ - 1);                                                                              \
    room_ = (room_ < one_ / 2 ? room_ : one_ - room_) / 256 - 1;                                             \
    bits_ = (bits_ & size_) / one_ - digits;                                                                 \
    if (room_ < 0 || bits_ < 1 || bits_ >= top - digits) return name##_each(sum_, terms_, count_);           \
    bits_ *= one_;                                                                                           \
    __builtin_memcpy(&unit_, &bits_, sizeof unit_);                                                          \
    limit_ = (T)room_ * unit_;                                                                               \
    __builtin_memcpy(&bits_, &limit_, sizeof limit_);                                                        \
    for (k_ = 0; k_ < count_; k_ += lanes_) {                                                                \
      __builtin_memcpy(&word_, terms_ + k_, sizeof word_);                                                   \
      flaws_ |= bits_ - (word_ & size_);                                                                     \
    }                                                                                                        \
    for (k_ = 0; k_ < lanes_; k_++) flaw_ |= flaws_[k_];                                                     \
    if (flaw_ < 0) return name##_each(sum_, terms_, count_);                                                 \
    b_ = a_ += sum_;                                                                                         \
    twin_a_ = twin_b_ = a_ + unit_;                                                                          \
    for (k_ = 0; k_ < count_; k_ += 2 * lanes_) {                                                            \
      __builtin_memcpy(&x_, terms_ + k_, sizeof x_);                                                         \
      __builtin_memcpy(&y_, terms_ + k_ + lanes_, sizeof y_);                                                \
      a_ += x_, twin_a_ += x_, b_ += y_, twin_b_ += y_;                                                      \
    }                                                                                                        \
    flaws_ = ~(((words_)a_ ^ (words_)twin_a_) & ((words_)b_ ^ (words_)twin_b_));                             \
    a_ = (a_ - sum_) + (b_ - sum_);                                                                          \
    for (k_ = 0, flaw_ = 0; k_ < lanes_; k_++) flaw_ |= flaws_[k_], total_ += a_[k_];                        \
    return flaw_ & 1 ? name##_each(sum_, terms_, count_) : sum_ + total_;                                    \
  }                                                                                                          \
  LOOPGP_HELPER T name(T sum_, const T *terms_, long count_) {                                               \
    const long least_ = 128 / sizeof(T);                                                                     \
    long some_;                                                                                              \
    for (; LOOPGP_ADDS_VECTORS && count_ >= 2 * least_; terms_ += some_, count_ -= some_)                    \
      sum_ = name##_block(sum_, terms_, some_ = count_ < 256 ? count_ - count_ % least_ : 256);              \
    return name##_each(sum_, terms_, count_);                                                                \
  }
LOOPGP_ADD_UP(loopgp_add_up, double, __INT64_TYPE__, 52, 2047)
LOOPGP_ADD_UP(loopgp_add_upf, float, __INT32_TYPE__, 23, 255)
#endif

/*@ loopgp_quotient: LOOPGP_HELPER */
#if LOOPGP_FAST && !defined loopgp_quotient
#define loopgp_quotient loopgp_quotient
/* Rounds down, except far from zero. */
LOOPGP_HELPER double loopgp_quotient(double a_, long b_) {
  return a_ > -2e9 && a_ < 2e9 ? (double)((long)a_ / b_ - ((long)a_ % b_ < 0)) : a_ / (double)b_;
}
#endif

/*@ loopgp_at: LOOPGP_HELPER */
#if LOOPGP_FAST && !defined loopgp_at
#define loopgp_at(base, bytes) loopgp_offset((loopgp_uintptr)(base), bytes)
typedef __UINTPTR_TYPE__ loopgp_uintptr;
/* An address moved by some bytes, but not past either end of memory. */
LOOPGP_HELPER loopgp_uintptr loopgp_offset(loopgp_uintptr base_, double bytes_) {
  const loopgp_uintptr top_ = (loopgp_uintptr)-1, room_ = bytes_ < 0 ? base_ : top_ - base_;
  const double size_ = bytes_ < 0 ? -bytes_ : bytes_, reach_ = sizeof top_ > 4 ? 1e15 : (double)top_;
  const loopgp_uintptr step_ =
      size_ < reach_ && (loopgp_uintptr)size_ < room_ ? (loopgp_uintptr)size_ : room_;
  return bytes_ < 0 ? base_ - step_ : base_ + step_;
}
#endif

/*@ loopgp_disjoint: loopgp_at */
/* Whether the bytes [a + a_from, a + a_to) and [b + b_from, b + b_to) have none in common. */
#define loopgp_disjoint(a, a_from, a_to, b, b_from, b_to)                                                    \
  (loopgp_at(a, a_to) <= loopgp_at(b, b_from) || loopgp_at(b, b_to) <= loopgp_at(a, a_from))

/*@ loopgp_area loopgp_note_area: loopgp_at */
#if LOOPGP_FAST && !defined loopgp_note_area
#define loopgp_note_area(area, p, from, to) loopgp_set(area, loopgp_at(p, from), loopgp_at(p, to))
typedef struct {
  loopgp_uintptr begin_, end_;
} loopgp_area;
LOOPGP_HELPER void loopgp_set(loopgp_area *area_, loopgp_uintptr begin_, loopgp_uintptr end_) {
  area_->begin_ = begin_;
  area_->end_ = end_;
}
#endif

/*@ loopgp_is_apart: loopgp_area */
#if LOOPGP_FAST && !defined loopgp_is_apart
/* Puts the bytes [p + from, p + to) in all[k], and tells whether they avoid all earlier areas. */
#define loopgp_is_apart(all, k, p, from, to) (loopgp_note_area(all + k, p, from, to), loopgp_is_new(all, k))
LOOPGP_HELPER int loopgp_is_new(const loopgp_area *all_, int last_) {
  int k_;
  for (k_ = 0; k_ < last_; k_++)
    if (all_[k_].begin_ < all_[last_].end_ && all_[last_].begin_ < all_[k_].end_) return 0;
  return 1;
}
#endif

/*@ loopgp_are_apart loopgp_misses: loopgp_area */
#if LOOPGP_FAST && !defined loopgp_misses
/* Whether the bytes [p + from, p + to) avoid all the sorted areas. `*near` is where to look first. */
#define loopgp_misses(all, after, near, p, from, to)                                                         \
  loopgp_is_in_gap(all, after, near, loopgp_at(p, from), loopgp_at(p, to))
LOOPGP_HELPER int loopgp_is_in_gap(loopgp_area *all_, loopgp_area *after_, loopgp_area **near_,
                                   loopgp_uintptr begin_, loopgp_uintptr end_) {
  loopgp_area *low_ = *near_, *high_ = after_;
  if (low_ < high_ && low_->end_ <= begin_) low_++;
  if ((low_ > all_ && low_[-1].end_ > begin_) || (low_ < high_ && low_->end_ <= begin_))
    for (low_ = all_; low_ < high_;) {
      loopgp_area *middle_ = low_ + (high_ - low_) / 2;
      if (middle_->end_ <= begin_)
        low_ = middle_ + 1;
      else
        high_ = middle_;
    }
  *near_ = low_;
  return low_ == after_ || end_ <= low_->begin_;
}
/* Merges the ascending runs two by two, through as much room again behind them. */
LOOPGP_HELPER void loopgp_merge_runs(loopgp_area *all_, loopgp_area *after_) {
  loopgp_area *to_ = after_, *a_, *middle_, *b_, *end_;
  for (a_ = all_; a_ < after_; a_ = end_) {
    for (middle_ = a_ + 1; middle_ < after_ && middle_[-1].begin_ <= middle_->begin_;) middle_++;
    end_ = middle_ + (middle_ < after_);
    while (end_ < after_ && end_[-1].begin_ <= end_->begin_) end_++;
    for (b_ = middle_; a_ < middle_ || b_ < end_; to_++) {
      const loopgp_area *least_ = b_ == end_ || (a_ < middle_ && a_->begin_ <= b_->begin_) ? a_++ : b_++;
      loopgp_set(to_, least_->begin_, least_->end_);
    }
  }
  for (to_ = after_; all_ < after_; to_++) loopgp_set(all_++, to_->begin_, to_->end_);
}
/* Sorts the areas, and tells whether no two share a byte. Rows mostly lie in the order of their allocation;
   if they are far from that, and sorting would not pay, the answer is no. */
LOOPGP_HELPER int loopgp_are_apart(loopgp_area *all_, loopgp_area *after_, int sorting_pays_) {
  for (;;) {
    loopgp_area *at_;
    long descents_ = 0;
    for (at_ = all_; at_ < after_; at_++) {
      if (at_->end_ < at_->begin_) at_->end_ = at_->begin_;
      if (at_ == all_ || at_->begin_ >= at_[-1].end_) continue;
      if (at_->begin_ >= at_[-1].begin_ || (++descents_ > 15 && !sorting_pays_)) return 0;
    }
    if (!descents_) return 1;
    loopgp_merge_runs(all_, after_);
  }
}
#endif

/*@ loopgp_errno: LOOPGP_FAST */
#if LOOPGP_FAST && !defined loopgp_errno
#if defined __linux__ && !defined __ANDROID__
extern int *loopgp_errno_location(void) __asm__("__errno_location");
#define loopgp_errno (*loopgp_errno_location())
#elif defined errno
#define loopgp_errno errno
#endif
#endif

/*@ loopgp_allocate loopgp_allocate_more loopgp_release: LOOPGP_HELPER loopgp_errno */
#if LOOPGP_FAST && !defined loopgp_allocate_more
#undef loopgp_allocate
#undef loopgp_release
#if __STDC_HOSTED__ && defined loopgp_errno
#define loopgp_allocate(bytes) loopgp_new_block(0, bytes)
#define loopgp_allocate_more(earlier, bytes) ((earlier) ? loopgp_new_block(earlier, bytes) : (void *)0)
#define loopgp_release(block) loopgp_free_blocks(block)
LOOPGP_HELPER void loopgp_free_blocks(void *block_) {
  const int error_ = loopgp_errno;
  while (block_) {
    void *start_ = ((void **)block_)[-1];
    block_ = ((void **)block_)[-2];
    __builtin_free(start_);
  }
  loopgp_errno = error_;
}
/* Memory aligned to 64 that owns the earlier block; or null, and then that block is freed. */
LOOPGP_HELPER void *loopgp_new_block(void *earlier_, double bytes_) {
  const int error_ = loopgp_errno;
  char *start_ = 0;
  void *block_ = 0;
  if (bytes_ < (sizeof start_ > 4 ? 1e15 : (double)((__SIZE_TYPE__)-1 / 4)))
    start_ = (char *)__builtin_malloc((__SIZE_TYPE__)(bytes_ > 0 ? bytes_ : 0) + 80);
  if (start_) {
    block_ = start_ + 80 - ((__UINTPTR_TYPE__)start_ + 16) % 64;
    ((void **)block_)[-1] = start_;
    ((void **)block_)[-2] = earlier_;
  } else {
    loopgp_free_blocks(earlier_);
  }
  loopgp_errno = error_;
  return block_;
}
#else
#define loopgp_allocate(bytes) ((void)(bytes), (void *)0)
#define loopgp_allocate_more(earlier, bytes) ((void)(earlier), loopgp_allocate(bytes))
#define loopgp_release(block) ((void)(block))
#endif
#endif

/*@ LOOPGP_WORKERS_KEEP_ERRNO */
/* Except on x86, libgomp's barriers may overwrite a thread's errno. */
#if defined __x86_64__ || defined __clang__ || defined __NO_MATH_ERRNO__
#define LOOPGP_WORKERS_KEEP_ERRNO 1
#else
#define LOOPGP_WORKERS_KEEP_ERRNO 0
#endif

/*@ loopgp_get_fp: LOOPGP_HELPER loopgp_errno */
#if LOOPGP_FAST && !defined LOOPGP_C
#define LOOPGP_C(name, parameters) loopgp_##name parameters __asm__(#name)
#if defined __linux__ && defined __LP64__ && !defined __ANDROID__ &&                                         \
    (defined __x86_64__ || defined __aarch64__)
#define LOOPGP_LINUX
typedef unsigned long loopgp_word;
extern char *LOOPGP_C(getenv, (const char *));
/* A thread's floating-point modes and exception flags, as one word. */
#ifdef __x86_64__
#define LOOPGP_FP_FLAGS 0x3f
#define LOOPGP_FP_DEFAULT 0x37f00001f80
#define loopgp_fp_traps(fp) (~(fp) & 0x3f00001f80)
LOOPGP_HELPER loopgp_word loopgp_get_fp(void) {
  unsigned sse_ = 0;
  unsigned short modes_ = 0, flags_ = 0;
  __asm__ __volatile__("stmxcsr %0; fnstcw %1; fnstsw %2" : "=m"(sse_), "=m"(modes_), "=m"(flags_));
  return (loopgp_word)modes_ << 32 | sse_ | (flags_ & 0x3fu);
}
LOOPGP_HELPER void loopgp_load_fp(loopgp_word fp_) {
  const unsigned sse_ = (unsigned)fp_;
  const unsigned short modes_ = (unsigned short)(fp_ >> 32);
  __asm__ __volatile__("fnclex; ldmxcsr %0; fldcw %1" : : "m"(sse_), "m"(modes_));
}
#else
#define LOOPGP_FP_FLAGS 0x9f
#define LOOPGP_FP_DEFAULT 0
#define loopgp_fp_traps(fp) ((fp) >> 32 & 0x9f00)
LOOPGP_HELPER loopgp_word loopgp_get_fp(void) {
  loopgp_word modes_, flags_;
  __asm__ __volatile__("mrs %0, fpcr; mrs %1, fpsr" : "=r"(modes_), "=r"(flags_));
  return modes_ << 32 | flags_;
}
LOOPGP_HELPER void loopgp_load_fp(loopgp_word fp_) {
  __asm__ __volatile__("msr fpcr, %0; msr fpsr, %1" : : "r"(fp_ >> 32), "r"(fp_ & 0xffffffff));
}
#endif
#endif
#endif

/*@ loopgp_thread loopgp_most_threads loopgp_threads loopgp_join: loopgp_get_fp */
#if LOOPGP_FAST && !defined LOOPGP_THREADS
#define LOOPGP_THREADS
#undef loopgp_thread
#if defined LOOPGP_OMP && defined LOOPGP_LINUX && !defined omp && !defined parallel && !defined num_threads
extern int LOOPGP_C(omp_get_thread_num, (void)), LOOPGP_C(omp_get_num_threads, (void));
extern int LOOPGP_C(omp_get_max_threads, (void)), LOOPGP_C(omp_get_level, (void));
extern int LOOPGP_C(omp_get_dynamic, (void)), LOOPGP_C(pthread_sigmask, (int, const void *, void *));
extern int LOOPGP_C(pthread_create, (loopgp_word *, void *, void *(*)(void *), void *));
extern int LOOPGP_C(pthread_join, (loopgp_word, void *)), LOOPGP_C(pthread_setcancelstate, (int, int *));
extern int LOOPGP_C(pthread_mutex_lock, (void *)), LOOPGP_C(pthread_mutex_unlock, (void *));
extern int LOOPGP_C(pthread_key_create, (unsigned *, void (*)(void *)));
extern int LOOPGP_C(pthread_key_delete, (unsigned)), LOOPGP_C(pthread_setspecific, (unsigned, void *));
extern int LOOPGP_C(pthread_getattr_np, (loopgp_word, void *)), LOOPGP_C(pthread_attr_destroy, (void *));
extern int LOOPGP_C(pthread_attr_getstacksize, (void *, loopgp_word *)), LOOPGP_C(getrlimit, (int, void *));
extern int LOOPGP_C(pthread_getcpuclockid, (loopgp_word, int *)), LOOPGP_C(sigaction, (int, void *, void *));
extern int LOOPGP_C(fscanf, (void *, const char *, ...)), LOOPGP_C(fclose, (void *));
extern void *LOOPGP_C(fopen, (const char *, const char *));
extern loopgp_word LOOPGP_C(pthread_self, (void));
extern __attribute__((__weak__)) int loopgp_pause_libomp(int) __asm__("__kmpc_pause_resource");
extern __attribute__((__weak__)) int LOOPGP_C(dladdr, (int (*)(void), const char **));
extern __attribute__((__weak__)) void *LOOPGP_C(dlopen, (const char *, int));
extern __attribute__((__weak__)) void loopgp_tsan(void) __asm__("__tsan_init");
extern __attribute__((__weak__)) void loopgp_msan(void) __asm__("__msan_init");
extern __attribute__((__weak__)) char loopgp_never_threaded __asm__("__libc_single_threaded");
/* Linux's numbers, under their usual names but for FORKED, the process flag PF_FORKNOEXEC. */
enum { LOOPGP_SIG_BLOCK = 0, LOOPGP_SIG_SETMASK = 2, LOOPGP_SIG_IGN = 1, LOOPGP_SIGALRM = 14 };
enum { LOOPGP_RLIMIT_DATA = 2, LOOPGP_RLIMIT_STACK = 3, LOOPGP_RLIMIT_AS = 9, LOOPGP_FORKED = 64 };
enum { LOOPGP_EDOM = 33, LOOPGP_ERANGE = 34, LOOPGP_PTHREAD_CANCEL_DISABLE = 1 };

LOOPGP_HELPER void loopgp_restore(loopgp_word fp_, int error_) {
  if (fp_ != loopgp_get_fp()) loopgp_load_fp(fp_);
  loopgp_errno = error_;
}

/* The first thread that asks owns the team until it ends. All others, and forked children, work alone. */
static struct {
  int owner_, most_, wanted_, size_, errors_[256];
  unsigned key_;
  loopgp_word stack_, fp_[256];
} loopgp_team;

/* The caller's clock: unlike its handle it changes in a fork, and it costs no system call. */
LOOPGP_HELPER int loopgp_self(void) {
  int id_ = -1;
  loopgp_pthread_getcpuclockid(loopgp_pthread_self(), &id_);
  return id_;
}
/* libomp's idle workers would keep the process alive. Once paused, they end with the last thread that has
   used OpenMP. It takes a new thread to say so safely, and to be that last one if need be. */
LOOPGP_HELPER void *loopgp_dismiss(void *result_) {
  loopgp_pause_libomp(2 /* omp_pause_hard */);
  loopgp_omp_get_level();
  return result_;
}
LOOPGP_HELPER void loopgp_disband(void *owner_) {
  loopgp_word last_;
  if (*(int *)owner_ != loopgp_self()) return;
  if (loopgp_pause_libomp && !loopgp_pthread_create(&last_, 0, loopgp_dismiss, 0))
    loopgp_pthread_join(last_, 0);
  loopgp_pthread_key_delete(loopgp_team.key_);
  loopgp_team.most_ = loopgp_team.wanted_ = 0;
  __atomic_store_n(&loopgp_team.owner_, 0, __ATOMIC_RELEASE);
}
static __attribute__((__destructor__)) void loopgp_unload(void) {
#if defined __PIC__ && !defined __PIE__ /* a plug-in cannot wait for its owner to end */
  if (loopgp_team.most_ > 1) loopgp_disband(&loopgp_team.owner_);
#endif
  if (loopgp_team.most_ > 1) loopgp_pthread_key_delete(loopgp_team.key_);
}
/* The number that the format `as_` finds in a file, or -1. */
LOOPGP_HELPER long loopgp_read(const char *root_, const char *group_, const char *name_, const char *as_) {
  char path_[320];
  long number_ = -1;
  void *file_;
  __builtin_snprintf(path_, sizeof path_, "%.32s%.255s/%.24s", root_, group_, name_);
  if (!(file_ = loopgp_fopen(path_, "re"))) return -1;
  loopgp_fscanf(file_, as_, &number_);
  loopgp_fclose(file_);
  return number_;
}
/* Cuts a number of threads down to the CPU quotas of this process's control group and those above it. */
LOOPGP_HELPER long loopgp_within_quota(long most_) {
  char kinds_[64], group_[256], *last_;
  void *list_ = loopgp_fopen("/proc/self/cgroup", "re");
  while (list_ && loopgp_fscanf(list_, "%*d%63[^/]%255[^\n]", kinds_, group_) == 2) {
    const int v1_ = __builtin_strstr(kinds_, "cpu:") || __builtin_strstr(kinds_, "cpu,");
    const char *root_ = v1_ ? "/sys/fs/cgroup/cpu" : "/sys/fs/cgroup";
    const char *periods_ = v1_ ? "cpu.cfs_period_us" : "cpu.max";
    while (v1_ || kinds_[1] == ':') {
      const long quota_ = loopgp_read(root_, group_, v1_ ? "cpu.cfs_quota_us" : "cpu.max", "%ld");
      const long period_ = loopgp_read(root_, group_, periods_, v1_ ? "%ld" : "%*s%ld");
      if (quota_ > 0 && period_ > 0 && quota_ / period_ < most_) most_ = quota_ / period_;
      if (!(last_ = __builtin_strrchr(group_, '/'))) break;
      *last_ = 0;
    }
  }
  if (list_) loopgp_fclose(list_);
  return most_;
}
/* The most threads that this process would not notice. */
LOOPGP_HELPER int loopgp_survey(void) {
  loopgp_word data_[2], stack_[2], space_[2], workers_;
  int most_;
  if (loopgp_tsan || loopgp_msan) {
    /* A sanitizer understands OpenMP's barriers only through a tool such as Archer. */
    if (!loopgp_getenv("OMP_TOOL_LIBRARIES")) return 1;
  } else if (!(&loopgp_never_threaded && loopgp_never_threaded)) {
    /* After a fork without exec, OpenMP may wait for workers that only the parent has. */
    if (loopgp_read("/proc/", "self", "stat", "%*d (%*[^)])%*s%*d%*d%*d%*d%*d%ld") & LOOPGP_FORKED) return 1;
  }
  if (loopgp_getrlimit(LOOPGP_RLIMIT_DATA, data_) || loopgp_getrlimit(LOOPGP_RLIMIT_AS, space_)) return 1;
  if (loopgp_getrlimit(LOOPGP_RLIMIT_STACK, stack_) || *stack_ >> 40) *stack_ = 0; /* no limit */
  /* The workers' stacks, and a heap of 72 MB for each, may take a sixteenth of the room. */
  workers_ = (*data_ < *space_ ? *data_ : *space_) / 16 / (*stack_ + (72 << 20));
  most_ = workers_ < 255 ? (int)workers_ + 1 : 256;
  if (!loopgp_getenv("OMP_NUM_THREADS")) most_ = (int)loopgp_within_quota(most_);
  if (most_ < 2 || loopgp_pthread_key_create(&loopgp_team.key_, loopgp_disband)) return 1;
  loopgp_pthread_setspecific(loopgp_team.key_, &loopgp_team.owner_);
  return most_;
}
LOOPGP_HELPER void *loopgp_wait(void *lock_) {
  if (!loopgp_pthread_mutex_lock(lock_)) loopgp_pthread_mutex_unlock(lock_);
  return 0;
}
/* OpenMP ends the program if it cannot create a thread, so try first. */
LOOPGP_HELPER int loopgp_can_create(int count_) {
  loopgp_word lock_[8] = {0} /* a pthread_mutex_t */, threads_[512];
  int made_ = 0, k_;
  loopgp_pthread_mutex_lock(lock_);
  while (made_ < count_ && !loopgp_pthread_create(threads_ + made_, 0, loopgp_wait, lock_)) made_++;
  loopgp_pthread_mutex_unlock(lock_);
  for (k_ = 0; k_ < made_; k_++) loopgp_pthread_join(threads_[k_], 0);
  return made_ == count_;
}
LOOPGP_HELPER loopgp_word loopgp_stack_size(loopgp_word thread_, loopgp_word if_unknown_) {
  loopgp_word attributes_[16], bytes_ = if_unknown_;
  if (loopgp_pthread_getattr_np(thread_, attributes_)) return bytes_;
  loopgp_pthread_attr_getstacksize(attributes_, &bytes_);
  loopgp_pthread_attr_destroy(attributes_);
  return bytes_;
}
/* Starts the workers, and returns the size of the team. Its large frame stays out of the caller's. */
static __attribute__((__noinline__)) int loopgp_start(int wanted_) {
  /* Workers take no signals but their own faults and the C library's. */
  loopgp_word blocked_[16] = {~0x1c00004d8ul}, mask_[16], worker_ = 0;
  const char *library_[4];
  int size_ = 0, sum_ = 0;
  if (!loopgp_team.most_) loopgp_team.most_ = loopgp_survey();
  if (wanted_ > loopgp_team.most_) wanted_ = loopgp_team.most_;
  if (wanted_ < 2) return 1;
  /* OpenMP's library must stay under its idle workers after a dlclose: RTLD_LAZY | NOLOAD | NODELETE. */
  if (loopgp_dladdr && loopgp_dladdr(loopgp_omp_get_level, library_)) loopgp_dlopen(*library_, 0x1005);
  loopgp_pthread_sigmask(LOOPGP_SIG_BLOCK, blocked_, mask_);
  if (loopgp_can_create(2 * wanted_ - 2)) {
#pragma omp parallel num_threads(wanted_)
    {
      __atomic_fetch_add(&size_, 1, __ATOMIC_RELAXED);
      __atomic_fetch_add(&sum_, loopgp_omp_get_thread_num() + loopgp_omp_get_num_threads(), __ATOMIC_RELAXED);
      if (loopgp_omp_get_thread_num() == 1) worker_ = loopgp_pthread_self();
    }
  }
  loopgp_pthread_sigmask(LOOPGP_SIG_SETMASK, mask_, 0);
  /* The program's own stubs for these two functions would give a wrong sum. */
  if (!worker_ || sum_ != size_ * (size_ - 1) / 2 + size_ * size_) return 1;
  /* A stack as large as the caller's has room for whatever the original does. */
  loopgp_team.stack_ = loopgp_stack_size(worker_, 0);
  if (loopgp_team.stack_ >= loopgp_stack_size(loopgp_pthread_self(), ~0ul)) loopgp_team.stack_ = 1ul << 52;
  return size_;
}
/* Each thread trades its errno and its floating-point state for those in its slot. */
LOOPGP_HELPER void loopgp_trade(int threads_) {
#pragma omp parallel num_threads(threads_)
  {
    const int error_ = loopgp_errno, k_ = loopgp_omp_get_thread_num();
    const loopgp_word fp_ = loopgp_get_fp();
    loopgp_restore(loopgp_team.fp_[k_], loopgp_team.errors_[k_]);
    loopgp_team.fp_[k_] = fp_;
    loopgp_team.errors_[k_] = error_;
  }
}

LOOPGP_HELPER int loopgp_thread(void) { return loopgp_omp_get_thread_num(); }
LOOPGP_HELPER int loopgp_most_threads(void) {
  const loopgp_word fp_ = loopgp_get_fp();
  const int error_ = loopgp_errno, most_ = loopgp_omp_get_max_threads();
  loopgp_restore(fp_, error_);
  return most_;
}
#ifdef __clang__
/* Its OpenMP would start on entry to the first function with a team, and change errno and the flags there. */
static __attribute__((__constructor__)) void loopgp_load(void) {
  const loopgp_word fp_ = loopgp_get_fp();
  const int error_ = loopgp_errno;
  loopgp_omp_get_level();
  loopgp_restore(fp_, error_);
}
/* It also clears the flags when the outermost team of one ends, so put one around the whole fast path. */
extern int loopgp_omp_id(void *) __asm__("__kmpc_global_thread_num");
extern void loopgp_begin_serial(void *, int) __asm__("__kmpc_serialized_parallel");
extern void loopgp_end_serial(void *, int) __asm__("__kmpc_end_serialized_parallel");
#define loopgp_alone(step) step(0, loopgp_omp_id(0))
#else
#define loopgp_alone(step) ((void)0)
#endif
/* The size of the team that the calling thread may have now. */
LOOPGP_HELPER int loopgp_claim(double stack_bytes_) {
  const int wanted_ = loopgp_omp_get_max_threads(), self_ = loopgp_self();
  loopgp_word on_alarm_[20]; /* a struct sigaction, which starts with the handler */
  int owner_ = 0, cancel_ = 0;
  if (wanted_ < 2 || loopgp_omp_get_level() || loopgp_omp_get_dynamic()) return 1;
  /* A timeout's handler may jump out of the loop, which would not stop the workers. */
  if (loopgp_sigaction(LOOPGP_SIGALRM, 0, on_alarm_) || *on_alarm_ > LOOPGP_SIG_IGN) return 1;
  __atomic_compare_exchange_n(&loopgp_team.owner_, &owner_, self_, 0, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE);
  if (owner_ && owner_ != self_) return 1;
  if (loopgp_team.wanted_ != wanted_) {
    loopgp_pthread_setcancelstate(LOOPGP_PTHREAD_CANCEL_DISABLE, &cancel_);
    loopgp_team.size_ = loopgp_start(loopgp_team.wanted_ = wanted_);
    loopgp_pthread_setcancelstate(cancel_, &cancel_);
  }
  return 2 * stack_bytes_ + 32768 > (double)loopgp_team.stack_ ? 1 : loopgp_team.size_;
}
/* How many threads a fast path may use. They take on the caller's floating-point state until the join. */
LOOPGP_HELPER int loopgp_threads(int pays_, double stack_bytes_) {
  const loopgp_word fp_ = loopgp_get_fp();
  const int error_ = loopgp_errno, size_ = pays_ && !loopgp_fp_traps(fp_) ? loopgp_claim(stack_bytes_) : 1;
  int k_;
  if (size_ < 2) loopgp_alone(loopgp_begin_serial);
  if (size_ > 1) {
    for (k_ = 0; k_ < size_; k_++) loopgp_team.fp_[k_] = fp_;
    for (k_ = 0; k_ < size_; k_++) loopgp_team.errors_[k_] = 0;
    loopgp_trade(size_);
    loopgp_team.errors_[0] = error_;
  }
  loopgp_restore(fp_, error_);
  return size_;
}
/* Gives the caller the team's exception flags, and the last thread's EDOM or ERANGE. */
LOOPGP_HELPER void loopgp_join(int threads_) {
  loopgp_word fp_ = loopgp_get_fp();
  int error_ = threads_ < 2 ? loopgp_errno : loopgp_team.errors_[0], k_;
  if (threads_ < 2) loopgp_alone(loopgp_end_serial);
  if (threads_ > 1) loopgp_trade(threads_);
  for (k_ = 0; threads_ > 1 && k_ < threads_; k_++) {
    const int raised_ = loopgp_team.errors_[k_];
    fp_ |= loopgp_team.fp_[k_] & LOOPGP_FP_FLAGS;
    if (raised_ == LOOPGP_EDOM || raised_ == LOOPGP_ERANGE) error_ = raised_;
  }
  loopgp_restore(fp_, error_);
}
#else
LOOPGP_HELPER int loopgp_thread(void) { return 0; }
LOOPGP_HELPER int loopgp_most_threads(void) { return 1; }
LOOPGP_HELPER int loopgp_threads(int pays_, double stack_) { return (void)pays_, (void)stack_, 1; }
LOOPGP_HELPER void loopgp_join(int threads_) { (void)threads_; }
#endif
#endif

/*@ LOOPGP_TRIAL LOOPGP_TIMED loopgp_trial loopgp_choose: loopgp_min loopgp_max loopgp_get_fp */
#if LOOPGP_FAST && !defined LOOPGP_TRIAL
#if defined LOOPGP_LINUX && __STDC_HOSTED__ && !(defined __clang__ && __clang_major__ < 9)
/* A nest that is called often times itself, and takes the fastest way for each shape. LOOPGP_TRIAL opens the
   block around both versions, whose end stops the clock. Times are whole cycles, so that no flag is raised.
 */
#define LOOPGP_TRIAL(name)                                                                                   \
  static loopgp_nest name##_nest_;                                                                           \
  loopgp_trial name##_state_;                                                                                \
  loopgp_trial *const name __attribute__((__cleanup__(loopgp_leave), __unused__)) =                          \
      loopgp_enter(&name##_state_, &name##_nest_, __FILE__, __LINE__, __builtin_FUNCTION())
/* The same before a single statement, since C99. */
#define LOOPGP_TIMED(name)                                                                                   \
  for (loopgp_trial name##_state_, *name = loopgp_enter(&name##_state_, __extension__({                      \
         static loopgp_nest name##_nest_;                                                                    \
         &name##_nest_;                                                                                      \
       }),                                                                                                   \
                                                        __FILE__, __LINE__, __builtin_FUNCTION());           \
       name; loopgp_leave(&name), name = 0)
#define LOOPGP_PRIVATE static __attribute__((__noinline__, __unused__))
#define LOOPGP_RARE static __attribute__((__cold__, __unused__))
#define LOOPGP_INLINE static __inline__ __attribute__((__always_inline__, __unused__))
#define loopgp_peek(shared) __atomic_load_n(&(shared), __ATOMIC_RELAXED)
#define loopgp_poke(shared, value) __atomic_store_n(&(shared), value, __ATOMIC_RELAXED)
extern int loopgp_trace_clock(int, long *) __asm__("clock_gettime");
extern long loopgp_trace_write(int, const void *, loopgp_word) __asm__("write");

enum { LOOPGP_TEAM, LOOPGP_ALONE, LOOPGP_ORIGINAL, LOOPGP_WAYS, LOOPGP_SHAPES = 32, LOOPGP_SIZES = 6 };
enum {
  LOOPGP_PATIENCE = 32,     /* a nest runs this many times as long as its trials may lose */
  LOOPGP_BRIEF = 3000,      /* an original that is expected to be done by then is not worth a look */
  LOOPGP_SAMPLE = 200000,   /* of shorter calls, only about one in this time is timed */
  LOOPGP_WAKING = 500000,   /* what sleeping workers may add to a call */
  LOOPGP_SLICE = 12000000,  /* one of the scheduler's time slices */
  LOOPGP_WINDOW = 100000000 /* a mean covers several of them */
};
/* With less work, or with one size this small, most of what the original reads again is still in the caches.
 */
enum { LOOPGP_CACHED_WORK = 1 << 18, LOOPGP_CACHED_SIZE = 128 };
typedef struct {
  long sum_, count_, least_;  /* of recent calls, as if each had had the shape's work */
  long loss_, due_, strikes_; /* what it lost last, when to try it again, and how often it has lost */
  long calls_, nanoseconds_;  /* for LOOPGP_TRACE */
} loopgp_way;
/* The calls whose sizes and work are alike within a factor of two. */
typedef struct {
  int best_, next_, mask_; /* read without the lock; `next_` is one more than a way that is to be tried */
  int threads_, chances_, is_rough_, size_count_;
  long work_, ran_, sizes_[LOOPGP_SIZES];
  loopgp_way ways_[LOOPGP_WAYS];
} loopgp_record;
typedef struct loopgp_nest {
  loopgp_word keys_[LOOPGP_SHAPES]; /* 0 for a free shape */
  loopgp_record shapes_[LOOPGP_SHAPES];
  long ran_, lost_, latest_; /* the last is the time of a call, and is read without the lock */
  int lock_, line_;
  const char *file_, *function_;
  loopgp_way refused_;
  struct loopgp_nest *earlier_;
} loopgp_nest;
/* One call. */
typedef struct {
  loopgp_nest *nest_;
  loopgp_word key_;
  long start_, traced_; /* 0 if it is not timed for the choice, and for the trace */
  long muster_;         /* minus the time at which it asked for a team */
  long work_, expected_, sizes_[LOOPGP_SIZES];
  int way_, threads_, is_trial_, is_new_, is_rough_, size_count_;
} loopgp_trial;
static int loopgp_verdict, loopgp_is_tracing;
static long loopgp_crowded_until;
static loopgp_nest *loopgp_traced;

#ifndef loopgp_cycles
LOOPGP_INLINE long loopgp_cycles(void) {
  long low_, high_;
#ifdef __x86_64__
  __asm__ __volatile__("rdtsc" : "=a"(low_), "=d"(high_) : : "memory");
  return (high_ & 0x3fffffff) << 32 | low_;
#else
  __asm__ __volatile__("mrs %0, cntvct_el0; mrs %1, cntfrq_el0" : "=r"(low_), "=r"(high_) : : "memory");
  return high_ > 0 ? (low_ & 0xfffffffffffff) * (3000000000 / loopgp_max(high_, 3000000) + 1) : 0;
#endif
}
#endif
LOOPGP_RARE long loopgp_nanoseconds(void) {
  long time_[2] = {0, 0};
  loopgp_trace_clock(1 /* CLOCK_MONOTONIC */, time_);
  return time_[0] * 1000000000 + time_[1];
}

/* No macro tells of contraction, nor of all that fast-math consists of. So see what becomes of arithmetic. */
LOOPGP_INLINE int loopgp_is_strict(void) {
  volatile double tenth_ = 0.1, ten_ = 10, large_ = 1e30, five_ = 5, three_ = 3, zero_ = -0.0;
  const double big_ = large_, fused_ = tenth_ * ten_ - 1, regrouped_ = (ten_ + big_) - big_;
  const double inverted_ = five_ / 3 - five_ / three_, sum_ = zero_ + 0.0;
  long signed_;
  __builtin_memcpy(&signed_, &sum_, sizeof signed_);
  return !(__builtin_fabs(fused_) + __builtin_fabs(regrouped_) + __builtin_fabs(inverted_) > 0) && !signed_;
}
LOOPGP_PRIVATE int loopgp_is_strict_here(void) { return loopgp_is_strict(); }
#if defined __x86_64__ && !defined __FMA__
/* A nest may be inlined into a function that has these instructions, even if its file has not. */
LOOPGP_PRIVATE __attribute__((__target__("fma"))) int loopgp_is_strict_with_fma(void) {
  return loopgp_is_strict();
}
LOOPGP_INLINE int loopgp_is_strict_anywhere(void) {
  unsigned a_ = 1, b_, c_ = 0, d_;
  __asm__ __volatile__("cpuid" : "+a"(a_), "=b"(b_), "+c"(c_), "=d"(d_));
  if (~c_ & 0x8001000 /* FMA and OSXSAVE */) return 1;
  __asm__ __volatile__("xgetbv" : "=a"(a_), "=d"(d_) : "c"(0));
  return (~a_ & 6) || loopgp_is_strict_with_fma();
}
#else
#define loopgp_is_strict_anywhere() 1
#endif
/* Whether this build gives every way the same bits. */
LOOPGP_INLINE int loopgp_may_choose(void) {
#if !defined LOOPGP_ALWAYS && !defined LOOPGP_NO_TRIALS && !defined __FAST_MATH__ &&                         \
    !__FINITE_MATH_ONLY__ && __FLT_EVAL_METHOD__ % 16 == 0 &&                                                \
    !(defined __clang__ && defined __NO_MATH_ERRNO__)
  if (!loopgp_peek(loopgp_verdict)) {
    const loopgp_word fp_ = loopgp_get_fp();
    loopgp_load_fp(LOOPGP_FP_DEFAULT);
    loopgp_poke(loopgp_verdict, loopgp_is_strict_here() && loopgp_is_strict_anywhere() ? 1 : -1);
    loopgp_load_fp(fp_);
  }
#endif
  return loopgp_peek(loopgp_verdict) > 0;
}

static __attribute__((__constructor__)) void loopgp_prepare_trace(void) {
  const char *const trace_ = loopgp_getenv("LOOPGP_TRACE");
  loopgp_is_tracing = trace_ && *trace_ && *trace_ != '0';
}
LOOPGP_RARE void loopgp_tell(const loopgp_nest *nest_, const char *what_, const loopgp_way *way_,
                             const char *remark_) {
  const int error_ = loopgp_errno;
  char line_[640];
  const int length_ = __builtin_snprintf(
      line_, sizeof line_, "loopgp: %.200s:%d: %.80s: %.180s: %ld call%s, %ld.%03ld ms%.24s\n", nest_->file_,
      nest_->line_, nest_->function_, what_, way_->calls_, way_->calls_ == 1 ? "" : "s",
      way_->nanoseconds_ / 1000000, way_->nanoseconds_ / 1000 % 1000, remark_);
  if (way_->calls_) loopgp_trace_write(2, line_, (loopgp_word)length_);
  loopgp_errno = error_;
}
LOOPGP_RARE void loopgp_tell_shape(const loopgp_nest *nest_, const loopgp_record *shape_) {
  char what_[192];
  int end_ = 0, k_;
  for (k_ = 0; k_ < shape_->size_count_; k_++)
    end_ += __builtin_snprintf(what_ + end_, 28, "%s%ld%s", k_ ? "" : "sizes ",
                               shape_->sizes_[k_] % (1L << 62), k_ + 1 < shape_->size_count_ ? " " : ": ");
  for (k_ = 0; k_ < LOOPGP_WAYS; k_++) {
    const int threads_ = k_ == LOOPGP_TEAM ? shape_->threads_ & 0x1ff : 1;
    __builtin_snprintf(what_ + end_, 28, "fast path on %d thread%s", threads_, threads_ == 1 ? "" : "s");
    if (k_ == LOOPGP_ORIGINAL) __builtin_snprintf(what_ + end_, 28, "original");
    loopgp_tell(nest_, what_, shape_->ways_ + k_,
                k_ != shape_->best_     ? ""
                : shape_->chances_ >= 0 ? " (chosen)"
                                        : " (chosen by size alone)");
  }
}
/* Only the trace waits, and not for ever: a fork or a signal may have come while the lock was held. */
LOOPGP_RARE int loopgp_lock(loopgp_nest *nest_) {
  int tries_ = loopgp_is_tracing ? 1000000 : 1;
  while (tries_--)
    if (!loopgp_peek(nest_->lock_) && !__atomic_exchange_n(&nest_->lock_, 1, __ATOMIC_ACQUIRE)) return 1;
  return 0;
}
#define loopgp_unlock(nest) __atomic_store_n(&(nest)->lock_, 0, __ATOMIC_RELEASE)
static __attribute__((__destructor__, __cold__)) void loopgp_tell_all(void) {
  loopgp_nest *nest_ = __atomic_load_n(&loopgp_traced, __ATOMIC_ACQUIRE);
  int k_;
  for (; nest_; nest_ = nest_->earlier_) {
    if (!loopgp_lock(nest_)) continue;
    for (k_ = 0; k_ < LOOPGP_SHAPES && nest_->keys_[k_]; k_++) loopgp_tell_shape(nest_, nest_->shapes_ + k_);
    loopgp_tell(nest_, "original, as the guard failed", &nest_->refused_, "");
    loopgp_unlock(nest_);
  }
}
LOOPGP_RARE __attribute__((__noinline__)) long loopgp_trace(loopgp_nest *nest_, const char *file_, int line_,
                                                            const char *function_) {
  if (!loopgp_lock(nest_)) return 0;
  if (!nest_->file_) {
    nest_->file_ = file_, nest_->line_ = line_, nest_->function_ = function_;
    do nest_->earlier_ = loopgp_peek(loopgp_traced);
    while (!__atomic_compare_exchange_n(&loopgp_traced, &nest_->earlier_, nest_, 0, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED));
  }
  loopgp_unlock(nest_);
  return loopgp_nanoseconds();
}

/* A team that waits for a busy core stalls for a time slice. Then no nest of the file tries one for a while.
 */
LOOPGP_INLINE void loopgp_note_stall(long stall_) {
  if (stall_ > LOOPGP_SLICE / 4)
    loopgp_poke(loopgp_crowded_until,
                loopgp_cycles() + LOOPGP_PATIENCE * loopgp_min(stall_, (long)LOOPGP_SLICE));
}
#define loopgp_is_crowded() (loopgp_cycles() < loopgp_peek(loopgp_crowded_until))
/* Whether a call of that length should do without a team that has not proved itself. */
#define loopgp_shuns_team(time) ((time) > 0 && (time) < 8L * LOOPGP_SLICE && loopgp_is_crowded())
LOOPGP_PRIVATE int loopgp_may_share(loopgp_trial *trial_) {
  const long time_ = trial_->start_ && trial_->is_new_ ? trial_->expected_ : -1;
  if (loopgp_shuns_team(time_ ? time_ : loopgp_peek(trial_->nest_->latest_))) trial_->way_ = LOOPGP_ALONE;
  if (trial_->start_) trial_->muster_ = -loopgp_cycles();
  return trial_->way_ == LOOPGP_TEAM;
}
LOOPGP_PRIVATE int loopgp_note_team(loopgp_trial *trial_, int threads_) {
  static int has_started_; /* creating the workers takes long on an idle machine too */
  if (trial_->start_ && threads_ > 1 && __atomic_exchange_n(&has_started_, 1, __ATOMIC_RELAXED))
    loopgp_note_stall(trial_->muster_ + loopgp_cycles());
  return trial_->threads_ = threads_;
}

#define loopgp_mean(way) ((way)->sum_ / (way)->count_)
#define loopgp_affords(nest, loss) ((nest)->lost_ + (loss) <= (nest)->ran_ / LOOPGP_PATIENCE)
/* A way that has lost waits until the nest has run long enough to afford that again, and longer each time. */
LOOPGP_RARE void loopgp_shelve(loopgp_record *shape_, loopgp_way *way_, long loss_, long best_) {
  way_->loss_ = loopgp_max(loss_, best_ / 4);
  way_->due_ =
      shape_->ran_ + (LOOPGP_PATIENCE * loopgp_max(way_->loss_, LOOPGP_SAMPLE / 16) << way_->strikes_);
  way_->strikes_ += way_->strikes_ < 3;
}
LOOPGP_RARE void loopgp_adopt(loopgp_record *shape_, int winner_) {
  loopgp_way *const old_ = shape_->ways_ + shape_->best_;
  const long mean_ = loopgp_mean(shape_->ways_ + winner_);
  loopgp_shelve(shape_, old_, old_->sum_ - old_->count_ * mean_, mean_);
  loopgp_poke(shape_->best_, winner_);
  loopgp_poke(shape_->mask_, 0);
}
/* How much a way may lose in its first call, and still win once it is warm: the data must come from the
   team's other cores, or the workers must wake. */
#define loopgp_warm_up(shape, tried, best)                                                                   \
  ((shape)->best_ == LOOPGP_TEAM && (shape)->threads_ > 1                                                    \
       ? 3 * (best)                                                                                          \
       : (best) + ((tried) == LOOPGP_TEAM) * (long)LOOPGP_WAKING)
/* A near miss gets another call while it improves. */
LOOPGP_RARE void loopgp_judge(loopgp_nest *nest_, loopgp_record *shape_, int tried_, long time_) {
  loopgp_way *const way_ = shape_->ways_ + tried_;
  const long best_ = loopgp_mean(shape_->ways_ + shape_->best_), loss_ = loopgp_max(time_ - best_, 0);
  const int improves_ = !shape_->chances_ || time_ < way_->sum_ - way_->sum_ / 8;
  const int is_near_ = loss_ < loopgp_warm_up(shape_, tried_, best_);
  way_->loss_ = loss_ + (shape_->chances_ ? way_->loss_ : 0);
  way_->sum_ = way_->least_ = time_, way_->count_ = 1;
  nest_->lost_ += loss_;
  if (time_ + time_ / 32 < best_)
    loopgp_adopt(shape_, tried_);
  else if (improves_ && is_near_ && ++shape_->chances_ < 4 && loopgp_affords(nest_, loss_ / 2))
    loopgp_poke(shape_->next_, tried_ + 1);
  else
    loopgp_shelve(shape_, way_, way_->loss_, best_);
}
/* What a first trial of a way might lose. `expected_` is the model's time for the original, or 0. */
LOOPGP_RARE long loopgp_risk(const loopgp_record *shape_, int way_, long expected_) {
  const loopgp_way *const alone_ = shape_->ways_ + LOOPGP_ALONE;
  const long best_ = loopgp_mean(shape_->ways_ + shape_->best_);
  long time_ = alone_->count_ ? alone_->least_ : shape_->ways_[LOOPGP_TEAM].least_ * shape_->threads_;
  if (way_ == LOOPGP_TEAM) return 0;
  if (way_ == LOOPGP_ORIGINAL) time_ = shape_->is_rough_ ? 2 * time_ : 2 * expected_;
  if (expected_) time_ = loopgp_min(time_, expected_ + expected_ / 2);
  time_ -= best_;
  return time_ < 0 ? 0 : time_ < loopgp_warm_up(shape_, way_, best_) ? 2 * time_ : time_;
}
/* Goes back to a way that has been faster, or else plans the cheapest trial that is due and paid for. */
LOOPGP_RARE void loopgp_review(const loopgp_nest *nest_, loopgp_record *shape_, long expected_) {
  long mean_ = loopgp_mean(shape_->ways_ + shape_->best_), lowest_ = 0;
  int k_, winner_ = -1, next_ = -1;
  for (k_ = 0; k_ < LOOPGP_WAYS; k_++) {
    const loopgp_way *const way_ = shape_->ways_ + k_;
    const long risk_ = way_->count_ ? way_->loss_ : loopgp_risk(shape_, k_, expected_);
    if (k_ == shape_->best_ || (k_ == LOOPGP_ALONE && shape_->threads_ < 2)) continue;
    if (k_ == LOOPGP_TEAM && shape_->threads_ > 1 && loopgp_shuns_team(mean_)) continue;
    if (way_->count_ && loopgp_mean(way_) + loopgp_mean(way_) / 16 < mean_)
      mean_ = loopgp_mean(way_), winner_ = k_;
    if (shape_->ran_ < loopgp_max(way_->due_, 2 * risk_) || (next_ >= 0 && risk_ > lowest_)) continue;
    if (!risk_ || loopgp_affords(nest_, risk_)) next_ = k_, lowest_ = risk_;
  }
  if (winner_ >= 0) loopgp_adopt(shape_, winner_);
  if (winner_ >= 0 || next_ < 0 || loopgp_peek(shape_->next_)) return;
  /* Other threads go on meanwhile, and must not plan it again. */
  shape_->ways_[next_].due_ = shape_->ran_ + LOOPGP_PATIENCE * loopgp_max(lowest_, mean_);
  shape_->chances_ = 0;
  loopgp_poke(shape_->next_, next_ + 1);
}
LOOPGP_RARE void loopgp_learn(loopgp_record *shape_, const loopgp_trial *trial_, long cycles_) {
  loopgp_way *const way_ = shape_->ways_ + trial_->way_;
  const long scale_ = loopgp_min(shape_->work_ * 1024 / trial_->work_, 2048);
  const int is_first_ = !shape_->ran_;
  long time_ = cycles_ * scale_ / 1024 + 1;
  int mask_ = 0;
  loopgp_poke(trial_->nest_->latest_, cycles_);
  if (trial_->threads_ > 1 && way_->least_) loopgp_note_stall(time_ - 4 * way_->least_);
  if (trial_->way_ != shape_->best_) {
    if (trial_->is_trial_ && shape_->ways_[shape_->best_].count_)
      loopgp_judge(trial_->nest_, shape_, trial_->way_, time_);
    return;
  }
  /* One call in a process that was stopped must not condemn a way. */
  if (way_->count_) time_ = loopgp_min(time_, 4 * loopgp_mean(way_) + LOOPGP_WINDOW / 4);
  if (way_->count_ >= 8 && way_->sum_ > LOOPGP_WINDOW) {
    way_->sum_ = loopgp_mean(way_) * (way_->count_ / 2), way_->count_ /= 2;
    way_->strikes_ = 0;
  }
  /* The first call pays for new pages and for the start of the team. */
  if (!is_first_) way_->sum_ += time_, way_->count_++;
  if (!way_->least_ || time_ < way_->least_) way_->least_ = time_;
  shape_->ran_ += time_ * (shape_->mask_ + 1);
  trial_->nest_->ran_ += time_ * (shape_->mask_ + 1);
  if (is_first_ && trial_->threads_ > 1 && loopgp_shuns_team(time_)) loopgp_poke(shape_->best_, LOOPGP_ALONE);
  if (is_first_) return;
  while (way_->count_ >= 8 && trial_->threads_ < 2 && mask_ < 255 &&
         loopgp_mean(way_) * (mask_ + 1) < LOOPGP_SAMPLE)
    mask_ = 2 * mask_ + 1;
  loopgp_poke(shape_->mask_, mask_);
  loopgp_review(trial_->nest_, shape_, trial_->expected_ / 1024 * scale_);
}

/* The shape with that key, or else the first free one, or else LOOPGP_SHAPES. */
LOOPGP_INLINE int loopgp_find(const loopgp_nest *nest_, loopgp_word key_) {
  int k_ = 0;
  while (k_ < LOOPGP_SHAPES && loopgp_peek(nest_->keys_[k_]) && loopgp_peek(nest_->keys_[k_]) != key_) k_++;
  return k_;
}
LOOPGP_RARE loopgp_record *loopgp_shape_of(const loopgp_trial *trial_) {
  loopgp_nest *const nest_ = trial_->nest_;
  const int found_ = loopgp_find(nest_, trial_->key_);
  const int slot_ = found_ < LOOPGP_SHAPES ? found_ : (int)((trial_->key_ >> 32) % LOOPGP_SHAPES);
  loopgp_record *const shape_ = nest_->shapes_ + slot_;
  int k_;
  if (nest_->keys_[slot_] == trial_->key_) return shape_;
  if (nest_->keys_[slot_] && trial_->traced_) loopgp_tell_shape(nest_, shape_);
  loopgp_poke(shape_->best_, trial_->is_new_ ? trial_->way_ : (int)LOOPGP_TEAM);
  loopgp_poke(shape_->next_, 0);
  loopgp_poke(shape_->mask_, 0);
  loopgp_poke(nest_->keys_[slot_], trial_->key_);
  __builtin_memset(shape_->ways_, 0, sizeof shape_->ways_);
  shape_->threads_ = 2 /* until it has asked for a team */, shape_->ran_ = 0, shape_->work_ = trial_->work_;
  shape_->is_rough_ = trial_->is_rough_;
  shape_->chances_ = trial_->expected_ < 0 ? -1 : 0;
  shape_->size_count_ = loopgp_min(trial_->size_count_, (int)LOOPGP_SIZES);
  for (k_ = 0; k_ < shape_->size_count_; k_++) shape_->sizes_[k_] = trial_->sizes_[k_];
  return shape_;
}
LOOPGP_RARE __attribute__((__noinline__)) void loopgp_finish(const loopgp_trial *trial_) {
  const long cycles_ = trial_->start_ ? loopgp_cycles() - trial_->start_ : 0;
  const long nanoseconds_ = trial_->traced_ ? loopgp_nanoseconds() - trial_->traced_ : 0;
  loopgp_way *way_ = &trial_->nest_->refused_;
  if (!loopgp_lock(trial_->nest_)) return;
  if (trial_->key_) {
    loopgp_record *const shape_ = loopgp_shape_of(trial_);
    way_ = shape_->ways_ + trial_->way_;
    if (trial_->way_ == LOOPGP_TEAM) shape_->threads_ = trial_->threads_;
    if (cycles_ > 0 && cycles_ < 1L << 46) loopgp_learn(shape_, trial_, cycles_);
  }
  way_->calls_++, way_->nanoseconds_ += nanoseconds_;
  loopgp_unlock(trial_->nest_);
}

/* These two stand in the user's function, whose `target` attribute may forbid inlining. */
LOOPGP_HELPER loopgp_trial *loopgp_enter(loopgp_trial *trial_, loopgp_nest *nest_, const char *file_,
                                         int line_, const char *function_) {
  trial_->nest_ = nest_, trial_->key_ = 0, trial_->start_ = 0;
  trial_->traced_ = loopgp_is_tracing ? loopgp_trace(nest_, file_, line_, function_) : 0;
  return trial_;
}
LOOPGP_HELPER void loopgp_leave(loopgp_trial *const *trial_) {
  if ((*trial_)->start_ | (*trial_)->traced_) loopgp_finish(*trial_);
}
#define loopgp_mix(key, size)                                                                                \
  (((key) + (size > 0 ? 64u - (unsigned)__builtin_clzl((loopgp_word)size) : 0)) * 0x9e3779b97f4a7c15)
/* Whether to take the fast path. The original is expected to take `cost_` cycles for each thousand of
   `work_`, or `cached_cost_` without cache misses; 0 says that nobody knows, and then the second may still be
   a rough guess; -1 says that its bits may differ. Then come `count_` sizes, each a long. */
LOOPGP_PRIVATE int loopgp_choose(loopgp_trial *trial_, double cost_, double cached_cost_, double work_,
                                 int count_, ...) {
  static __thread unsigned dice_;
  const long amount_ = work_ < 1 ? 1 : work_ < 1e15 ? (long)work_ : 1L << 50;
  long price_ = (long)(amount_ < LOOPGP_CACHED_WORK || cost_ < 1 ? cached_cost_ : cost_);
  const int is_brief_ =
      price_ > 0 && amount_ < 1000L * LOOPGP_BRIEF && amount_ * price_ < 1000L * LOOPGP_BRIEF;
  const int is_free_ = price_ >= 0 && !is_brief_ && loopgp_may_choose();
  loopgp_word key_ = loopgp_mix(1ul, amount_);
  __builtin_va_list sizes_;
  int k_, is_timed_ = is_free_;
  trial_->way_ = LOOPGP_TEAM, trial_->threads_ = 1, trial_->is_trial_ = 0, trial_->is_new_ = 1;
  if (!is_free_ && !trial_->traced_) return 1;
  __builtin_va_start(sizes_, count_);
  for (k_ = 0; k_ < count_; k_++) {
    const long size_ = __builtin_va_arg(sizes_, long);
    key_ = loopgp_mix(key_, size_);
    if (size_ > 0 && size_ <= LOOPGP_CACHED_SIZE) price_ = (long)cached_cost_;
    if (k_ < LOOPGP_SIZES) trial_->sizes_[k_] = size_;
  }
  __builtin_va_end(sizes_);
  trial_->key_ = key_ | 1, trial_->size_count_ = count_, trial_->work_ = amount_;
  trial_->is_rough_ = cost_ < 1;
  trial_->expected_ = is_free_ ? 0 : -1;
  if (is_free_ && price_) trial_->expected_ = loopgp_min(amount_, (1L << 56) / price_) * price_ / 1000;
  k_ = loopgp_find(trial_->nest_, trial_->key_);
  if (is_free_ && k_ < LOOPGP_SHAPES && loopgp_peek(trial_->nest_->keys_[k_])) {
    loopgp_record *const shape_ = trial_->nest_->shapes_ + k_;
    const int next_ =
        loopgp_peek(shape_->next_) ? __atomic_exchange_n(&shape_->next_, 0, __ATOMIC_RELAXED) : 0;
    trial_->way_ = next_ ? next_ - 1 : loopgp_peek(shape_->best_);
    trial_->is_trial_ = next_, trial_->is_new_ = 0;
    dice_ = (unsigned)(dice_ * 1664525ul + 1013904223);
    is_timed_ = next_ || !((int)(dice_ >> 24) & loopgp_peek(shape_->mask_));
  }
  if (is_timed_) trial_->start_ = loopgp_cycles();
  return trial_->way_ != LOOPGP_ORIGINAL;
}
#else
typedef char loopgp_trial;
#define LOOPGP_TRIAL(name) loopgp_trial *const name = 0
#define LOOPGP_TIMED(name) for (loopgp_trial name##_state_ = 0, *name = &name##_state_; name; name = 0)
#define loopgp_may_share(trial) 1
#define loopgp_note_team(trial, threads) ((void)(trial), threads)
static __inline__ __attribute__((__unused__)) int loopgp_choose(const loopgp_trial *trial_, ...) {
  return (void)trial_, 1;
}
#endif
#endif

/*@ loopgp_per_thread: loopgp_most_threads */
#define loopgp_per_thread(type) (sizeof(type) * (unsigned)loopgp_most_threads())

/*@ loopgp_chosen_threads: loopgp_threads LOOPGP_TRIAL */
#define loopgp_chosen_threads(trial, pays, stack_bytes)                                                      \
  loopgp_note_team(trial, loopgp_threads((pays) && loopgp_may_share(trial), stack_bytes))

/*@ LOOPGP_KEEPS_TEAMS: loopgp_get_fp */
/* Where a directive of yours has threads and a fast path could have none, your loop runs. */
#if defined LOOPGP_LINUX || !defined _OPENMP
#define LOOPGP_KEEPS_TEAMS 1
#else
#define LOOPGP_KEEPS_TEAMS 0
#endif

/*@ loopgp_own_threads: loopgp_threads */
#if LOOPGP_FAST && !defined loopgp_own_threads
#define loopgp_own_threads loopgp_own_threads
/* The team that your directive would have started. A size of 0 leaves that to OpenMP. */
LOOPGP_HELPER int loopgp_own_threads(int wanted_, int size_) {
  const int most_ = wanted_ ? loopgp_most_threads() : 1;
  return size_ > 0 && size_ < most_ ? size_ : most_;
}
#endif

/*@ loopgp_chosen_own_threads: loopgp_own_threads LOOPGP_TRIAL */
#define loopgp_chosen_own_threads(trial, wanted, size)                                                       \
  loopgp_note_team(trial, loopgp_own_threads((wanted) && loopgp_may_share(trial), size))

/*@ */
/* NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables,bugprone-integer-division) */
