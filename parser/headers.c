#include "parser/headers.h"

#include "base/text.h"
#include "parser/lexer.h"

static const char OF_C[] =
    "assert.h complex.h ctype.h errno.h fenv.h float.h inttypes.h iso646.h limits.h locale.h math.h setjmp.h "
    "signal.h stdalign.h stdarg.h stdatomic.h stdbit.h stdbool.h stdckdint.h stddef.h stdint.h stdio.h "
    "stdlib.h "
    "stdnoreturn.h string.h tgmath.h threads.h time.h uchar.h wchar.h wctype.h";
static const char OF_SYSTEMS[] =
    "aio.h alloca.h byteswap.h dirent.h dlfcn.h endian.h err.h error.h execinfo.h fcntl.h features.h "
    "fnmatch.h "
    "ftw.h getopt.h glob.h grp.h iconv.h langinfo.h libgen.h libintl.h malloc.h memory.h netdb.h poll.h "
    "pthread.h pwd.h regex.h sched.h search.h semaphore.h spawn.h strings.h sysexits.h syslog.h termios.h "
    "ucontext.h unistd.h utime.h conio.h direct.h io.h process.h windows.h winsock2.h";
static const char OF_COMPILERS[] =
    "omp.h cpuid.h mm_malloc.h quadmath.h altivec.h arm_acle.h arm_neon.h arm_sve.h riscv_vector.h";
static const char *const FOLDERS[] = {"sys/", "bits/",    "linux/", "asm/",
                                      "net/", "netinet/", "arpa/",  "mach/"};

bool header_is_standard(const char *name) {
  for (int f = 0; f < COUNT_OF(FOLDERS); f++)
    if (starts_with(name, FOLDERS[f])) return true;
  return word_is_among(name, OF_C) || word_is_among(name, OF_SYSTEMS) || word_is_among(name, OF_COMPILERS) ||
         (strstr(name, "intrin.h") && !strchr(name, '/'));
}

bool header_changes_meaning(const char *name) {
  return !header_is_standard(name) || !strcmp(name, "tgmath.h");
}
