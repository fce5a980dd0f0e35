library_sources += files(
  'debug_info.c',
  'entry.c',
  'lines.c',
  'ranges.c',
  'scopes.c',
  'split.c',
  'unit.c',
)

# Only the format's constants come from elfutils.
cc.has_header('dwarf.h', required: true)
