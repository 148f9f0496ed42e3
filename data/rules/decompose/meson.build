folder_files = ['arithmetic.rules']
