sources = files('document.c', 'jobs.c', 'outputs.c', 'record.c', 'recording.c', 'report.c')
needs = [json_glib]
