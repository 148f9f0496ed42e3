folder_files = []
