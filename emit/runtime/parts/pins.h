/* Tests that a macro still stands for what it did when the loop was rewritten. */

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
