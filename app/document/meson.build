sources = files('document.c', 'jobs.c', 'outputs.c', 'record.c', 'report.c')
needs = [json_glib]
