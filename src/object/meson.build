library_sources += files(
  'companions.c',
  'debuginfod.c',
  'elf_file.c',
  'elf_headers.c',
  'elf_symtab.c',
  'find_binary.c',
  'find_debug_file.c',
  'host.c',
  'inflate.c',
  'search.c',
  'store.c',
)

library_dependencies += [dependency('liblzma'), cc.find_library('dl', required: false)]
