library_sources += files(
  'demangle.c',
  'elf_symbols.c',
  'jitdump.c',
  'kallsyms.c',
  'listing_files.c',
  'loader.c',
  'module_names.c',
  'perf_map.c',
  'plt.c',
  'range_history.c',
  'range_map.c',
  'spelling.c',
  'symbol_table.c',
  'symbol_text.c',
  'symbolizer.c',
)

subdir('dwarf')

library_dependencies += cc.find_library('iberty', has_headers: 'libiberty/demangle.h')
