/* Records a run as a golden, and compares two records. */
#include "check/drift.h"

#include "check/fingerprint.h"
#include "no_memory.h"
#include "text/text.h"

#include <string.h>

enum { NEVER = INT32_MAX, MOST_TOTALS_SHOWN = 40 };

/* ---- Recording ------------------------------------------------------------------------------ */

static void record_totals(varve_memory *memory, const varve_run *run, golden *record) {
    const varve_world *world = varve_run_world(run);
    for (size_t i = 0; i < varve_world_count(world, VARVE_ALL_METRICS); i++) {
        golden_total total = {.name = varve_world_name(world, VARVE_ALL_METRICS, i),
                              .value = varve_world_value(world, VARVE_ALL_METRICS, i)};
        if (!varve_world_quantity(world, VARVE_ALL_METRICS, i)->cache &&
            !VARVE_PUSH(memory, &record->totals, total)) {
            return;
        }
    }
    for (size_t i = 0; i < varve_world_count(world, VARVE_ALL_EVENTS); i++) {
        golden_total total = {true, varve_world_name(world, VARVE_ALL_EVENTS, i),
                              (double)varve_run_event_total(run, i)};
        if (!varve_world_events(world, i)->type->on_request &&
            !VARVE_PUSH(memory, &record->totals, total)) {
            return;
        }
    }
}

varve_status drift_record(varve_memory *memory, varve_run *run, job_pulse *pulse, golden *record,
                          varve_error *error) {
    varve_world *world = varve_run_world(run);
    *record = (golden){.frames = varve_run_frames(run),
                       .scenario = fingerprint_for_golden(varve_run_scenario(run))};
    size_t count = varve_world_count(world, VARVE_ALL_SUBSYSTEMS);
    uint64_t *hashes = varve_alloc(memory, count, sizeof *hashes);
    bool room = hashes && VARVE_RESIZE(memory, &record->tracks, count);
    for (size_t i = 0; room && i < count; i++) {
        record->tracks.items[i].name = varve_world_subsystem(world, i)->name;
        record->tracks.items[i].behaviour = varve_world_subsystem(world, i)->behaviour;
    }
    for (int32_t frame = 0; room && frame <= record->frames; frame++) {
        job_beat(pulse, frame);
        VARVE_TRY(varve_run_step(run, error));
        VARVE_TRY(varve_world_hash(world, &record->hash, hashes, error));
        for (size_t i = 0; room && i < count; i++) {
            golden_track *track = &record->tracks.items[i];
            track->chain = varve_mix(track->chain, hashes[i]);
            room = golden_mark_frame(memory, track, frame,
                                     (uint32_t)(hashes[i] >> (64 - GOLDEN_DIGEST_BITS)));
        }
    }
    record_totals(memory, run, record);
    if (varve_memory_failed(memory)) {
        return no_memory(error);
    }
    return varve_world_check(world, error);
}

/* ---- Comparing ------------------------------------------------------------------------------ */

static const golden_track *find_track(const golden *record, const char *name) {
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
static int32_t first_change(const golden_track *track, const golden *other, int32_t last) {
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
static int32_t report_first_change(FILE *report, const golden *old, const golden *now) {
    int32_t last = old->frames < now->frames ? old->frames : now->frames, first = NEVER;
    for (size_t i = 0; i < old->tracks.count; i++) {
        if (!find_track(now, old->tracks.items[i].name)) {
            fprintf(report, "frame 0: %s no longer runs\n", old->tracks.items[i].name);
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
    fprintf(report, "frame %d:", first);
    const char *separator = "";
    for (size_t i = 0; i < now->tracks.count; i++) {
        if (first_change(&now->tracks.items[i], old, last) == first) {
            fprintf(report, "%s %s", separator, now->tracks.items[i].name);
            separator = ",";
        }
    }
    fputs(" changed\n", report);
    return first;
}

/* What a digest is too short to show. */
static bool report_whole_hashes(FILE *report, const golden *old, const golden *now) {
    for (size_t i = 0; i < now->tracks.count; i++) {
        const golden_track *track = &now->tracks.items[i];
        if (track->chain != find_track(old, track->name)->chain) {
            fprintf(report, "%s changed, in a frame that the digests do not show\n", track->name);
            return true;
        }
    }
    if (old->hash != now->hash) {
        fprintf(report, "frame %d: the world's hash changed, though no subsystem's did\n",
                now->frames);
    }
    return old->hash != now->hash;
}

static void report_causes(FILE *report, const golden *old, const golden *now) {
    bool explained = old->scenario != now->scenario;
    if (explained) {
        fputs("the scenario changed too, or a file that it names\n", report);
    }
    for (size_t i = 0; i < now->tracks.count; i++) {
        const golden_track *track = &now->tracks.items[i], *was = find_track(old, track->name);
        if (was && was->behaviour != track->behaviour) {
            fprintf(report, "the behaviour version of %s changed too, from %u to %u\n", track->name,
                    was->behaviour, track->behaviour);
            explained = true;
        }
    }
    if (!explained) {
        fputs("the scenario and the behaviour versions are the same: the code gives other bits\n",
              report);
    }
}

/* Lists keep their order, so the search starts where the last one ended. */
static const golden_total *find_total(const golden *record, const golden_total *like,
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
static size_t moved_totals(FILE *report, const golden *old, const golden *now) {
    size_t moved = 0, cursor = 0;
    for (size_t i = 0; i < now->totals.count; i++) {
        const golden_total *is = &now->totals.items[i], *was = find_total(old, is, &cursor);
        if (!was || was->value == is->value || (isnan(was->value) && isnan(is->value))) {
            continue;
        }
        char before[TEXT_NUMBER_SIZE], after[TEXT_NUMBER_SIZE];
        if (++moved <= MOST_TOTALS_SHOWN && report) {
            fprintf(report, "%s%s: %s -> %s\n", is->name, is->event ? " events" : "",
                    text_from_number(was->value, before), text_from_number(is->value, after));
        }
    }
    if (moved > MOST_TOTALS_SHOWN && report) {
        fprintf(report, "and %zu more moved\n", moved - MOST_TOTALS_SHOWN);
    }
    return moved;
}

bool drift_report(FILE *report, const golden *old, const golden *now, bool cut_short,
                  int32_t *frame) {
    *frame = report_first_change(report, old, now);
    bool changed = *frame != NEVER;
    *frame = changed ? *frame : now->frames;
    bool same_length = old->frames == now->frames;
    if (!same_length && !(cut_short && now->frames < old->frames)) {
        fprintf(report, "the run has %d frames, and the golden file %d\n", now->frames,
                old->frames);
        if (!changed && old->scenario == now->scenario) {
            fputs(old->frames < now->frames
                      ? "the golden file is shorter, and agrees as far as it goes: it was written "
                        "with --frames, so update it without\n"
                      : "the golden file is longer, and agrees as far as the run goes: it was "
                        "written with --frames, so update it without\n",
                  report);
            return true;
        }
        changed = true;
    }
    if (!changed && same_length) {
        changed = report_whole_hashes(report, old, now);
    }
    if (!changed && same_length && moved_totals(NULL, old, now) > 0) {
        fputs("the hashes agree, but the final values do not\n", report);
        changed = true;
    }
    if (changed) {
        report_causes(report, old, now);
    }
    if (changed && (same_length || !cut_short) && moved_totals(report, old, now) == 0) {
        fputs("no final metric moved\n", report);
    }
    return changed;
}
