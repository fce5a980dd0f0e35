# The manual page and the completions are made from the program's own help, so they cannot go stale.
if meson.can_run_host_binaries()
  foreach kind, place : {
    'man': ['profmill.1', get_option('mandir') / 'man1'],
    'bash': ['profmill.bash', get_option('datadir') / 'bash-completion/completions'],
    'zsh': ['_profmill', get_option('datadir') / 'zsh/vendor-completions'],
  }
    custom_target(
      output: place[0],
      command: [find_program('python3'), files('from_help.py'), kind, profmill],
      capture: true,
      install: true,
      install_dir: place[1],
    )
  endforeach
endif
