folder_files = ['arithmetic.rules', 'functions.rules', 'small_floats.rules']
