/* Compares two goldens, and says how they differ. */
#include "golden/golden.h"

#include "text/buffer.h"
#include "text/text.h"

#include <string.h>

enum { NEVER = INT32_MAX, MOST_TOTALS_SHOWN = 40 };

static const golden_track *find_track(const varve_golden *record, const char *name) {
    for (size_t i = 0; i < record->tracks.count; i++) {
        if (strcmp(record->tracks.items[i].name, name) == 0) {
            return &record->tracks.items[i];
        }
    }
    return NULL;
}

static golden_mark mark_at(const golden_track *track, size_t index) {
    return index < track->marks.count ? track->marks.items[index] : (golden_mark){NEVER, 0};
}

/* The first frame up to `last` in which a track is not as in the other record. */
static int32_t first_change(const golden_track *track, const varve_golden *other, int32_t last) {
    const golden_track *twin = find_track(other, track->name);
    if (!twin) {
        return 0;
    }
    for (size_t i = 0;; i++) {
        golden_mark a = mark_at(track, i), b = mark_at(twin, i);
        int32_t frame = a.frame < b.frame ? a.frame : b.frame;
        if (frame > last) {
            return NEVER;
        }
        if (a.frame != b.frame || a.digest != b.digest) {
            return frame;
        }
    }
}

/* Names the subsystems that first changed in the earliest frame, and returns that frame. */
static int32_t report_first_change(text_buffer *report, const varve_golden *old,
                                   const varve_golden *now) {
    int32_t last = old->frames < now->frames ? old->frames : now->frames, first = NEVER;
    for (size_t i = 0; i < old->tracks.count; i++) {
        if (!find_track(now, old->tracks.items[i].name)) {
            text_print(report, "frame 0: %s no longer runs\n", old->tracks.items[i].name);
            return 0;
        }
    }
    for (size_t i = 0; i < now->tracks.count; i++) {
        int32_t frame = first_change(&now->tracks.items[i], old, last);
        first = frame < first ? frame : first;
    }
    if (first == NEVER) {
        return NEVER;
    }
    text_print(report, "frame %d:", first);
    const char *separator = "";
    for (size_t i = 0; i < now->tracks.count; i++) {
        if (first_change(&now->tracks.items[i], old, last) == first) {
            text_print(report, "%s %s", separator, now->tracks.items[i].name);
            separator = ",";
        }
    }
    text_put(report, " changed\n");
    return first;
}

/* What a digest is too short to show. */
static bool report_whole_hashes(text_buffer *report, const varve_golden *old,
                                const varve_golden *now) {
    for (size_t i = 0; i < now->tracks.count; i++) {
        const golden_track *track = &now->tracks.items[i];
        if (track->chain != find_track(old, track->name)->chain) {
            text_print(report, "%s changed, in a frame that the digests do not show\n",
                       track->name);
            return true;
        }
    }
    if (old->hash != now->hash) {
        text_print(report, "frame %d: the world's hash changed, though no subsystem's did\n",
                   now->frames);
    }
    return old->hash != now->hash;
}

static void report_causes(text_buffer *report, const varve_golden *old, const varve_golden *now) {
    bool explained = old->scenario != now->scenario;
    if (explained) {
        text_put(report, "the scenario changed too, or a file that it names\n");
    }
    for (size_t i = 0; i < now->tracks.count; i++) {
        const golden_track *track = &now->tracks.items[i], *was = find_track(old, track->name);
        if (was && was->behaviour != track->behaviour) {
            text_print(report, "the behaviour version of %s changed too, from %u to %u\n",
                       track->name, was->behaviour, track->behaviour);
            explained = true;
        }
    }
    if (!explained) {
        text_put(
            report,
            "the scenario and the behaviour versions are the same: the code gives other bits\n");
    }
}

/* Lists keep their order, so the search starts where the last one ended. */
static const golden_total *find_total(const varve_golden *record, const golden_total *like,
                                      size_t *cursor) {
    for (size_t i = 0; i < record->totals.count; i++) {
        const golden_total *total = &record->totals.items[(*cursor)++ % record->totals.count];
        if (total->event == like->event && strcmp(total->name, like->name) == 0) {
            return total;
        }
    }
    return NULL;
}

/* Counts the totals that moved, and prints them unless `report` is NULL. One that only a later
 * release has is no change. */
static size_t moved_totals(text_buffer *report, const varve_golden *old, const varve_golden *now) {
    size_t moved = 0, cursor = 0;
    for (size_t i = 0; i < now->totals.count; i++) {
        const golden_total *is = &now->totals.items[i], *was = find_total(old, is, &cursor);
        if (!was || was->value == is->value || (isnan(was->value) && isnan(is->value))) {
            continue;
        }
        char before[TEXT_NUMBER_SIZE], after[TEXT_NUMBER_SIZE];
        if (++moved <= MOST_TOTALS_SHOWN && report) {
            text_print(report, "%s%s: %s -> %s\n", is->name, is->event ? " events" : "",
                       text_from_number(was->value, before), text_from_number(is->value, after));
        }
    }
    if (moved > MOST_TOTALS_SHOWN && report) {
        text_print(report, "and %zu more moved\n", moved - MOST_TOTALS_SHOWN);
    }
    return moved;
}

static bool report_drift(text_buffer *report, const varve_golden *old, const varve_golden *now,
                         bool cut_short, int32_t *frame) {
    *frame = report_first_change(report, old, now);
    bool changed = *frame != NEVER;
    *frame = changed ? *frame : now->frames;
    bool same_length = old->frames == now->frames;
    if (!same_length && !(cut_short && now->frames < old->frames)) {
        text_print(report, "the run has %d frames, and the golden file %d\n", now->frames,
                   old->frames);
        if (!changed && old->scenario == now->scenario) {
            text_print(report, "%s\n",
                       old->frames < now->frames
                           ? "the golden file is shorter, and agrees as far as it goes: it was "
                             "written with --frames, so update it without"
                           : "the golden file is longer, and agrees as far as the run goes");
            return true;
        }
        changed = true;
    }
    if (!changed && same_length) {
        changed = report_whole_hashes(report, old, now);
    }
    if (!changed && same_length && moved_totals(NULL, old, now) > 0) {
        text_put(report, "the hashes agree, but the final values do not\n");
        changed = true;
    }
    if (changed) {
        report_causes(report, old, now);
    }
    if (changed && (same_length || !cut_short) && moved_totals(report, old, now) == 0) {
        text_put(report, "no final metric moved\n");
    }
    return changed;
}

bool varve_golden_agrees(const varve_golden *expected, const varve_golden *found, bool cut_short,
                         varve_memory *memory, char **report, int32_t *frame) {
    text_buffer lines = {.memory = memory};
    bool changed = report_drift(&lines, expected, found, cut_short, frame);
    *report = text_finish(&lines);
    return !changed;
}
