sources = files('chart.c', 'paint_chart.c')
