sources = files()
