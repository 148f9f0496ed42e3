folder_files = ['optimise.rules', 'expander.rules', 'memory.rules', 'control_flow.rules']
