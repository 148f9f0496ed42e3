viz = declare_dependency(dependencies: core)
