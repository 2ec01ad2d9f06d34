/* Places the camera: on the subject, from the side that shows the most of its change. */
#include "export/picture.h"
#include "no_memory.h"

enum { SIDES = 8, THUMBNAIL = 96 };

/* Azimuth, elevation, and how welcome the side is. The first keeps x running to the right. */
static const double sides[SIDES][3] = {{28, 24, 1},    {-28, 24, 0.97}, {65, 24, 0.7},
                                       {-65, 24, 0.7}, {152, 24, 0.6},  {-152, 24, 0.6},
                                       {28, 55, 0.6},  {28, -25, 0.3}};

/* Backs away until every corner is in view. */
static export_camera fit(varve_bounds subject, const export_lens *lens, double azimuth,
                         double elevation) {
    subject = subject.low.x <= subject.high.x ? subject : (varve_bounds){{0, 0, 0}, {0, 0, 0}};
    if (varve_length(varve_sub(subject.high, subject.low)) < 1e-9) {
        subject = varve_bounds_grow(subject, 0.5);
    }
    varve_vec3 centre = varve_lerp(subject.low, subject.high, 0.5);
    varve_vec3 back = export_direction(azimuth, elevation);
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
    return camera;
}

static varve_status draw_thumbnails(varve_memory *memory, trace_reader *reader, int32_t frame,
                                    const export_framing *framing, export_canvas *canvases,
                                    varve_error *error) {
    for (size_t i = 0; i < SIDES; i++) {
        export_camera camera = fit(framing->subject.box, &framing->lens, sides[i][0], sides[i][1]);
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

static double count_changes(const export_canvas *a, const export_canvas *b) {
    double changed = 0;
    for (int32_t i = 0; i < a->width * a->height; i++) {
        changed += a->nearness[i] != b->nearness[i];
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
            scores[i] += sides[i][2] * count_changes(&canvases[turn - 1][i], &canvases[turn][i]);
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
    framing->lens.azimuth = sides[best][0];
    framing->lens.elevation = sides[best][1];
    return status;
}

varve_status export_aim(varve_memory *memory, const trace_state *state,
                        const export_framing *framing, export_camera *camera, varve_error *error) {
    varve_bounds box = framing->subject.box;
    if (framing->subject.travels) {
        VARVE_TRY(export_state_bounds(memory, state, framing->filter, &box, error));
    }
    *camera = fit(box, &framing->lens, framing->lens.azimuth, framing->lens.elevation);
    return VARVE_OK;
}
