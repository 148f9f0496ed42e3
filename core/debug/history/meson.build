sources = files('diff.c', 'future.c', 'history.c', 'past.c', 'stats.c', 'story.c')
