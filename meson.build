project(
  'profmill',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DPROFMILL_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wformat=2',
    '-Wno-format-nonliteral',
    '-Wmissing-prototypes',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
    # Newer libraries deprecate functions for which older ones have no replacement.
    '-Wno-error=deprecated-declarations',
  ),
  language: 'c',
)

public_includes = include_directories('include')
includes = [public_includes, include_directories('src')]

subdir('viewer')
subdir('src')

# Here, so that it lies at the top of the build folder.
profmill = executable('profmill', program_sources, dependencies: core_dependency, install: true)

install_subdir('include/profmill', install_dir: get_option('includedir'))

subdir('data')
subdir('examples')
subdir('fuzz')
subdir('tests')
