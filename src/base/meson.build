library_sources += files(
  'arena.c',
  'decoder.c',
  'destination.c',
  'error.c',
  'escape.c',
  'file.c',
  'hash.c',
  'input.c',
  'json.c',
  'lines.c',
  'memory.c',
  'notes.c',
  'sort.c',
  'string_table.c',
  'text.c',
  'vec.c',
  'workers.c',
  'writer.c',
)

library_dependencies += [
  dependency('threads'),
  dependency('zlib'),
  dependency('libzstd'),
  dependency('libxxhash').partial_dependency(compile_args: true, includes: true),
  cc.find_library('deflate', has_headers: 'libdeflate.h'),
  cc.find_library('m'),
]
