sources = files('generator.c', 'harness.c', 'test_properties.c')
