/* Sums in their written order, at the pace of vectors. */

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
