/* Places the camera: on the subject, from the side that shows the most of its change. */
#include "export/picture.h"
#include "no_memory.h"
#include "output/console.h"

typedef struct side {
    double azimuth, elevation;
    double weight; /* how welcome it is */
    bool cut;      /* what is above the action is left out */
} side;

/* The first keeps x running to the right. The last three are for a room or a cave. */
static const side sides[] = {
    {28, 24, 1, false},    {-28, 24, 0.97, false}, {65, 24, 0.7, false}, {-65, 24, 0.7, false},
    {152, 24, 0.6, false}, {-152, 24, 0.6, false}, {28, 55, 0.6, false}, {28, -25, 0.3, false},
    {28, 45, 0.35, true},  {-152, 45, 0.2, true},  {28, 75, 0.2, true},
};

enum { SIDES = VARVE_COUNT(sides), THUMBNAIL = 96 };

/* Backs away until every corner is in view. */
static export_camera fit(varve_bounds subject, const export_lens *lens) {
    subject = subject.low.x <= subject.high.x ? subject : (varve_bounds){{0, 0, 0}, {0, 0, 0}};
    if (varve_length(varve_sub(subject.high, subject.low)) < 1e-9) {
        subject = varve_bounds_grow(subject, 0.5);
    }
    varve_vec3 centre = varve_lerp(subject.low, subject.high, 0.5);
    varve_vec3 back = export_direction(lens->azimuth, lens->elevation);
    export_camera unit = export_camera_between(back, varve_v3(0, 0, 0));
    double aspect = (double)lens->width / lens->height;
    double distance = 0;
    for (int i = 0; i < 8; i++) {
        varve_vec3 corner =
            varve_v3(i & 1 ? subject.high.x : subject.low.x, i & 2 ? subject.high.y : subject.low.y,
                     i & 4 ? subject.high.z : subject.low.z);
        varve_vec3 seen = varve_unrotate(&unit.axes, varve_sub(corner, centre));
        double reach = 1.12 * varve_max(fabs(seen.x) / aspect, fabs(seen.y));
        distance = varve_max(distance, reach / unit.spread - seen.z);
    }
    varve_vec3 target = lens->has_target ? lens->target : centre;
    varve_vec3 eye = lens->has_eye ? lens->eye : varve_advance(target, back, distance);
    export_camera camera = export_camera_between(eye, target);
    camera.spread /= lens->zoom;
    camera.ceiling = lens->cut;
    return camera;
}

/* What flags have chosen stays. */
static export_lens lens_from(const export_framing *framing, const side *from) {
    export_lens lens = framing->lens;
    const export_subject *subject = &framing->subject;
    lens.azimuth = from->azimuth;
    lens.elevation = from->elevation;
    if (from->cut && !lens.has_cut) {
        lens.cut = ceil(100 * (subject->top + (subject->top - subject->box.low.y) / 25)) / 100;
    }
    return lens;
}

static varve_status draw_thumbnails(varve_memory *memory, trace_reader *reader, int32_t frame,
                                    const export_framing *framing, export_canvas *canvases,
                                    varve_error *error) {
    for (size_t i = 0; i < SIDES; i++) {
        export_lens lens = lens_from(framing, &sides[i]);
        export_camera camera = fit(framing->subject.box, &lens);
        if (!export_canvas_create(memory, &canvases[i], &camera, THUMBNAIL * 16 / 9, THUMBNAIL,
                                  false)) {
            return no_memory(error);
        }
    }
    trace_state *state = NULL;
    VARVE_TRY(trace_state_open(reader, frame, &state, error));
    varve_status status = export_draw(memory, state, framing->filter, canvases, SIDES, error);
    trace_state_close(state);
    return status;
}

/* Only within the subject: terrain that streams in round it is no reason to look from a side. */
static double count_changes(const export_canvas *a, const export_canvas *b, varve_bounds subject) {
    subject = varve_bounds_grow(subject, scene_diagonal(subject) / 1000);
    double changed = 0;
    for (int32_t i = 0; i < a->width * a->height; i++) {
        if (a->nearness[i] != b->nearness[i]) {
            int32_t row = i / a->width;
            varve_vec3 sample =
                varve_v3(i % a->width + 0.5, row + 0.5, varve_max(a->nearness[i], b->nearness[i]));
            varve_vec3 point = varve_add(
                a->camera.eye, varve_rotate(&a->camera.axes, export_canvas_unproject(a, sample)));
            changed += varve_bounds_touch(subject, (varve_bounds){point, point});
        }
    }
    return changed;
}

static varve_status choose_side(varve_memory *memory, trace_reader *reader,
                                const export_framing *framing, size_t *best, varve_error *error) {
    const trace_summary *summary = trace_reader_summary(reader);
    const size_t moments[3] = {0, summary->states.count / 2, summary->states.count - 1};
    export_canvas canvases[3][SIDES];
    double scores[SIDES] = {0};
    for (size_t turn = 0; turn < 3; turn++) {
        VARVE_TRY(draw_thumbnails(memory, reader, summary->states.items[moments[turn]], framing,
                                  canvases[turn], error));
        for (size_t i = 0; i < SIDES && turn > 0; i++) {
            scores[i] += sides[i].weight * count_changes(&canvases[turn - 1][i], &canvases[turn][i],
                                                         framing->subject.box);
        }
    }
    for (size_t i = 0; i < SIDES; i++) {
        *best = scores[i] > scores[*best] ? i : *best;
    }
    return VARVE_OK;
}

varve_status export_frame_action(varve_memory *memory, trace_reader *reader,
                                 const export_filter *filter, const export_lens *lens,
                                 export_framing *framing, varve_error *error) {
    *framing = (export_framing){.filter = filter, .lens = *lens};
    const export_subject *subject = &framing->subject;
    VARVE_TRY(export_find_subject(memory, reader, filter, &framing->subject, error));
    varve_vec3 size = varve_sub(subject->box.high, subject->box.low);
    bool is_flat = size.z < varve_length(size) / 1000 && !subject->travels;
    if (lens->has_angles || lens->has_eye || is_flat) {
        return VARVE_OK;
    }
    size_t best = 0;
    varve_status status = VARVE_OK;
    if (subject->changes && !subject->travels) {
        varve_memory *scratch = varve_memory_child(memory);
        status = scratch != NULL ? choose_side(scratch, reader, framing, &best, error)
                                 : no_memory(error);
        varve_memory_destroy(scratch);
    }
    framing->lens = lens_from(framing, &sides[best]);
    if (framing->lens.cut != lens->cut) {
        console_note(
            "what is above y = %.6g hides the action, and is cut away: --cut none keeps it",
            framing->lens.cut);
    }
    return status;
}

varve_status export_aim(varve_memory *memory, const trace_state *state,
                        const export_framing *framing, export_camera *camera, varve_error *error) {
    varve_bounds box = framing->subject.box;
    if (framing->subject.travels) {
        VARVE_TRY(export_state_bounds(memory, state, framing->filter, &box, error));
    }
    *camera = fit(box, &framing->lens);
    return VARVE_OK;
}
