/* Memory for the buffers of a fast path. */

/*@ loopgp_allocate loopgp_allocate_more loopgp_release: LOOPGP_HELPER loopgp_errno loopgp_may_be_left */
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
  if (bytes_ < (sizeof start_ > 4 ? 1e15 : (double)((__SIZE_TYPE__)-1 >> 2)) && !loopgp_may_be_left())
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
