# ctest reads this first. Tests leave the user's disk cache alone.
set(ENV{KDSL_CACHE_SIZE} 0)
