unit_tests += files('test_cfi.c')
