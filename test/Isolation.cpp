// Part of every test program: what the user has stored must not change a test.

#include <cstdlib>

[[gnu::constructor]] static void ignoreWhatIsStored() {
  setenv("KDSL_TUNING_FILE", "", /*overwrite=*/1);
  setenv("KDSL_CACHE_SIZE", "0", /*overwrite=*/0);
}
