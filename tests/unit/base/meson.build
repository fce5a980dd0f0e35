unit_tests += files('test_containers.c', 'test_mappings.c', 'test_stacks.c')
