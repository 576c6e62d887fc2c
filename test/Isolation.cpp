// Part of every test program: what the user has stored must not change a test.

#include <cstdlib>

[[gnu::constructor]] static void ignoreStoredTuning() {
  setenv("KDSL_TUNING_FILE", "", /*overwrite=*/1);
}
