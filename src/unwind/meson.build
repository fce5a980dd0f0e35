library_sources += files(
  'cfi.c',
  'cfi_program.c',
  'code_reader.c',
  'cortex_m.c',
  'drafter.c',
  'exidx.c',
  'expression.c',
  'functions.c',
  'guess.c',
  'rule.c',
  'stubs.c',
  'tables.c',
  'unwinder.c',
  'walk.c',
  'windows.c',
)

# For the constants in dwarf.h.
library_dependencies += dependency('libdw').partial_dependency(compile_args: true, includes: true)
