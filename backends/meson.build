backends = declare_dependency(dependencies: core)
