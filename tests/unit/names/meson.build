unit_tests += files(
  'test_jitdump.c',
  'test_ranges.c',
  'test_spelling.c',
  'test_symbol_text.c',
)
