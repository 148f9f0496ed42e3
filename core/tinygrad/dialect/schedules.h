/* tinygrad's ScheduleReader, for this folder alone. */
#pragma once

#include "core/dialect/schedule.h"
#include "core/tinygrad/dialect/forms.h"

extern const ScheduleReader tinygrad_schedule_reader;

/* The buffer under a node, through what only orders it or views it; else what is reached last. */
TraceId buffer_under(const Trace *trace, TraceId id);

/* causes.c */
BufferCause tinygrad_buffer_cause(const Schedules *schedules, guint32 writer, guint32 buffer);
