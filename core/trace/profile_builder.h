/* Making a profile, and keeping it in a trace. */
#pragma once

#include "core/trace/profile.h"

/* No time is further than this from 0, so that sums and differences of a few cannot overflow. */
#define MAX_PROFILE_TIME (G_GINT64_CONSTANT(1) << 61)

/* Takes things in any order, on any one clock, and copies their texts. Past a limit of profile.h it
 * takes no more: it gives TRACE_NONE, which the other calls accept and ignore. */
typedef struct ProfileBuilder ProfileBuilder;

ProfileBuilder *profile_builder_new(void);
void profile_builder_free(ProfileBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfileBuilder, profile_builder_free)

/* The track of that name, which is added if it is new. */
guint32 profile_add_track(ProfileBuilder *builder, const char *name, gboolean is_host);
/* These two give a number for profile_add_use(). Of spans that start and end together, the one that
 * is added first is the outer. A span's `track` and `depth` are ignored, as are a buffer's uses. */
guint32 profile_add_span(ProfileBuilder *builder, guint32 track, const ProfileSpan *span);
guint32 profile_add_buffer(ProfileBuilder *builder, const ProfileBuffer *buffer);
void profile_add_use(ProfileBuilder *builder, guint32 buffer, guint32 span, UseFlags flags);
void profile_add_marker(ProfileBuilder *builder, gint64 time, const char *name);

/* Whether a limit made it leave something out. */
gboolean profile_builder_is_full(const ProfileBuilder *builder);
/* Once. The earliest time becomes 0. */
Profile *profile_builder_finish(ProfileBuilder *builder);

GBytes *profile_encode(const Profile *profile);
/* Adds what profile_encode() wrote, later by `delay`. Stops at the first fault. */
void profile_decode(ProfileBuilder *builder, GBytes *bytes, const Trace *trace, gint64 delay);
/* Whether those bytes have a span of a pass. */
gboolean profile_encodes_passes(GBytes *bytes);

/* Keeps it in the trace, whose passes take their times from it. No other thread may have the trace
 * yet. */
void profile_attach(const Profile *profile, Trace *trace);
