library_sources += files(
  'elf_file.c',
  'inflate.c',
  'store.c',
)

library_dependencies += dependency('liblzma')
