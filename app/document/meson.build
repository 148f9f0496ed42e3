sources = files('document.c', 'jobs.c', 'outputs.c', 'report.c')
needs = [json_glib]
