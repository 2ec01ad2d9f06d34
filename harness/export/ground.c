/* Tells whether a camera is under the ground, from what is straight above and below it. */
#include "export/picture.h"
#include "output/console.h"

/* What a vertical line through the eye meets. */
typedef struct plumb_line {
    varve_vec3 eye;
    double ceiling;
    bool two_sided; /* the array that is being read may be wound either way */
    double above;   /* the y of the nearest face overhead */
    bool is_top;    /* that face is the top of something solid */
    bool any_below;
} plumb_line;

static void plumb_face(void *user, const scene_piece *face) {
    plumb_line *line = user;
    for (size_t i = 2; i < face->count; i++) {
        varve_vec3 a = varve_sub(face->corners[0], line->eye),
                   b = varve_sub(face->corners[i - 1], line->eye),
                   c = varve_sub(face->corners[i], line->eye);
        /* Barycentric weights, seen from above. Their sum is positive if it faces up. */
        double u = varve_cross(b, c).y, v = varve_cross(c, a).y, w = varve_cross(a, b).y;
        double area = u + v + w;
        if (area == 0 || u * area < 0 || v * area < 0 || w * area < 0) {
            continue;
        }
        double y = line->eye.y + (u * a.y + v * b.y + w * c.y) / area;
        line->any_below = line->any_below || y <= line->eye.y;
        if (y > line->eye.y && y <= line->ceiling && y < line->above) {
            line->above = y;
            line->is_top = area > 0 && !line->two_sided;
        }
    }
}

static void plumb_piece(void *line, const scene_piece *piece) {
    scene_faces(piece, plumb_face, line);
}

/* INFINITY unless the camera is within something solid, or under all that there is. */
static varve_status ground_over(varve_memory *memory, const trace_state *state,
                                const export_filter *filter, const export_camera *camera,
                                double *height, varve_error *error) {
    plumb_line line = {.eye = camera->eye, .ceiling = camera->ceiling, .above = INFINITY};
    for (size_t i = 0; i < state->view_count; i++) {
        const varve_view *view = &state->views[i];
        if (export_shows(filter, state, view)) {
            line.two_sided = view->array->role == VARVE_INSTANCES;
            VARVE_TRY(scene_pieces(memory, state, view, plumb_piece, &line, error));
        }
    }
    *height = line.is_top || !line.any_below ? line.above : INFINITY;
    return VARVE_OK;
}

varve_status export_warn_if_buried(varve_memory *memory, const trace_state *state,
                                   const export_framing *framing, varve_error *error) {
    const export_lens *lens = &framing->lens;
    if (!lens->has_eye && !lens->has_angles && !lens->has_target) {
        return VARVE_OK;
    }
    export_camera camera;
    double ground;
    VARVE_TRY(export_aim(memory, state, framing, &camera, error));
    VARVE_TRY(ground_over(memory, state, framing->filter, &camera, &ground, error));
    if (ground < INFINITY) {
        console_note(
            "warning: the camera at %.6g,%.6g,%.6g is under the ground, which is at y = %.6g there",
            camera.eye.x, camera.eye.y, camera.eye.z, ground);
    }
    return VARVE_OK;
}
