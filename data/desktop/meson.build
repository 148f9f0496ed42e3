# Files that are installed for the desktop.
