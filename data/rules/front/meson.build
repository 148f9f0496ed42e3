folder_files = ['indices.rules', 'schedule.rules']
