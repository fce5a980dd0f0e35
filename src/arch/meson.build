library_sources += files(
  'aarch64.c',
  'arch.c',
  'arm.c',
  'arm_decode.c',
  'riscv.c',
  'x86.c',
  'xtensa.c',
)
