"""`loopgp cc` on loops in the project's headers, and on OpenMP directives that are switched off."""
from tests.apps.launcher import test_launcher
from tests.support.tools import COMPILERS

TEMPLATE = """#include "factor.h"
static inline const char *NAME(scale)(int n, TYPE *out, const double *in) {
  int unused;
  for (int i = 0; i < n; i++) out[i] = (TYPE)(FACTOR * in[i]) + (TYPE)in[i + 1];
  return __FILE__ ":" QUOTE(__LINE__);
}
"""
FACTOR = """#pragma once
#define FACTOR 1.1
#define QUOTE_TOKEN(x) #x
#define QUOTE(x) QUOTE_TOKEN(x)
static inline const char *factor_file(void) { return __FILE__; }
static inline void never_called(int n, double *a) { for (int i = 0; i < n; i++) a[i] = 0; }
"""
USER = """#include <stdio.h>
#define TYPE float
#define NAME(x) x##_float
#include "lib/template.h"
#undef TYPE
#undef NAME
#define TYPE double
#define NAME(x) x##_double
#include "lib/template.h"
#include "lib/factor.h"
void scale(int n, double *out, const double *in) {
  static float rounded[5000];
  puts(scale_float(n, rounded, in));
  puts(scale_double(n, out, in));
  out[0] += rounded[n - 1];
  printf("%s %s:%d\\n", factor_file(), __FILE__, __LINE__);
}
"""
HIDDEN = """#include <stdio.h>
#include "lib/count.h"
#define TEAM _Pragma("omp parallel")
void scale(int n, double *out, const double *in) {
  int entries = count();
  TEAM __atomic_fetch_add(&entries, 1, __ATOMIC_RELAXED);
  _Pragma("omp parallel for") for (int i = 0; i < n; i++) out[i] = in[i] + in[i + 1];
  printf("%d at %s:%d\\n", entries, __FILE__, __LINE__);
}
"""
COUNT = """static inline int count(void) {
  int entries = 0;
#pragma omp parallel
  __atomic_fetch_add(&entries, 1, __ATOMIC_RELAXED);
  return entries;
}
"""


class Headers(test_launcher.LauncherTest):
    def setUp(self):
        super().setUp()
        for name, text in [("scale.c", USER), ("lib/template.h", TEMPLATE), ("lib/factor.h", FACTOR)]:
            self.write(f"src/{name}", text)

    def build_and_compare(self, cc="gcc"):
        done = self.cc(cc, "-g", "-Wunused-variable", "-MMD", "-c", "src/scale.c", options=["--verbose"])
        self.cc(cc, "src/main.c", "scale.o", "-o", "program")
        self.assertEqual(self.output_of("./program"), self.expected(cc=cc))
        return done.stderr

    def test_a_template_that_is_included_twice(self):
        for cc in COMPILERS:
            messages = self.build_and_compare(cc)
            self.assertIn("rewrote 2 regions", messages)
            self.assertIn("L1, line 4 of src/lib/template.h", messages)
            self.assertRegex(messages, r"src/lib/template.h:3:\d+: warning: unused variable")
            self.assertTrue(self.has_threads("scale.o"))
            self.assertIn("src/lib/template.h", self.read("scale.d"))
            self.assertEqual(self.read("src/lib/template.h"), TEMPLATE)

    def test_an_edited_header_misses_the_cache(self):
        self.build_and_compare()
        self.assertIn("(cached)", self.build_and_compare())
        self.write("src/lib/template.h", TEMPLATE.replace(" + (TYPE)", " - (TYPE)"))
        self.assertNotIn("(cached)", self.build_and_compare())

    def test_a_header_that_would_mean_something_else_when_pasted_stays(self):
        self.write("src/lib/near.h", "")
        near = '#if __has_include("near.h")\n#define NEAR 1\n#else\n#define NEAR 2\n#endif\n'
        self.write("src/lib/template.h", near + TEMPLATE.replace("FACTOR *", "NEAR *"))
        self.assertIn("rewrote 0 regions", self.build_and_compare())

    def test_directives_that_are_off_stay_off_beside_new_threads(self):
        self.write("src/scale.c", HIDDEN)
        self.write("src/lib/count.h", COUNT)
        for cc in COMPILERS:
            self.assertIn("rewrote 1 region", self.build_and_compare(cc))
            self.assertTrue(self.has_threads("scale.o"))
