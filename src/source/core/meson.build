library_sources += files(
  'elf_core.c',
  'linux.c',
  'probe_rs.c',
  'source.c',
)
