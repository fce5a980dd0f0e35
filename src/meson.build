# Each folder adds its own files, and the libraries that it needs.
library_sources = [viewer_source]
library_dependencies = []

subdir('base')
subdir('model')
subdir('arch')
subdir('object')
subdir('unwind')
subdir('symbolize')
subdir('format')
subdir('source')
subdir('output')
subdir('pipeline')
subdir('compat')
subdir('api')

# All of the library with its internal names, for the program and the tests.
core = static_library(
  'profmill-core',
  library_sources,
  include_directories: includes,
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core_dependency = declare_dependency(
  link_with: core,
  include_directories: includes,
  dependencies: library_dependencies,
)

version_script = files('api/libprofmill.map')
shared = shared_library(
  'profmill',
  link_whole: core,
  dependencies: library_dependencies,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'api/libprofmill.map',
  link_depends: version_script,
  version: meson.project_version(),
  soversion: '0',
  install: true,
)

binutils = []
foreach tool : ['objcopy', 'ar']
  binutils += find_program(tool)
endforeach
custom_target(
  input: core,
  output: 'libprofmill.a',
  command: [files('../scripts/seal-archive'), '@OUTPUT@', '@INPUT@', binutils, cc.cmd_array()],
  install: true,
  install_dir: get_option('libdir'),
)

import('pkgconfig').generate(
  name: 'profmill',
  description: 'Reads CPU profiles, and unwinds and names their stacks',
  libraries: ['-L${libdir}', '-lprofmill'],
  libraries_private: ['-liberty', '-ldeflate', '-lexpat', '-llzma', '-lzstd', '-lz', '-lm', '-ldl', '-pthread'],
)

subdir('cli')
