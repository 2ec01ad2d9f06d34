/* Draws a frame from the camera and from the sun, and shades what the camera saw. */
#include "export/picture.h"

#include "no_memory.h"
#include "scene/fronds.h"
#include "scene/indexed.h"

#include <varve/varve.h>

enum { SAMPLES = 2 /* a pixel's, each way */ };

typedef struct scene {
    export_canvas seen, sunlit;
    /* In the camera's frame. */
    varve_vec3 to_sun, up, sun_eye;
    varve_axes sun_axes;
} scene;

typedef struct canvas_set {
    export_canvas *items;
    size_t count;
} canvas_set;

bool export_draws(const export_filter *filter, const varve_view *view) {
    return scene_corner_count(view) > 0 && export_takes(filter, view) &&
           (view->array->colour != 0 || export_asks_for(filter, view));
}

bool export_shows(const export_filter *filter, const trace_state *state, const varve_view *view) {
    return export_draws(filter, view) &&
           (view->array->role != VARVE_VOXELS || view->part[0] != '\0' ||
            export_asks_for(filter, view) || !scene_has_mesh(state, view));
}

static void draw_on_each(void *user, const scene_piece *piece) {
    const canvas_set *canvases = user;
    for (size_t i = 0; i < canvases->count; i++) {
        export_canvas_draw(&canvases->items[i], piece);
    }
}

varve_status export_draw(varve_memory *memory, const trace_state *state,
                         const export_filter *filter, export_canvas *canvases, size_t count,
                         varve_error *error) {
    canvas_set set = {canvases, count};
    double sample = 1 / (canvases->scale * canvases->camera.distance);
    for (size_t i = 0; i < state->view_count; i++) {
        const varve_view *view = &state->views[i];
        if (export_shows(filter, state, view)) {
            VARVE_TRY(scene_has_fronds(state, view)
                          ? scene_fronds(memory, state, view, canvases->camera.eye, sample,
                                         draw_on_each, &set, error)
                          : scene_pieces(memory, state, view, draw_on_each, &set, error));
        }
    }
    return VARVE_OK;
}

/* ---- Light ---------------------------------------------------------------------------------- */

/* The sun stands over the camera's left shoulder, wherever that is. */
static export_camera place_sun(const export_camera *camera, double aspect) {
    double azimuth = varve_atan2(-camera->axes.x.z, camera->axes.x.x) * 180 / VARVE_PI;
    varve_vec3 target = varve_advance(camera->eye, camera->axes.z, camera->distance);
    export_camera sun =
        export_camera_between(varve_add(target, export_direction(azimuth - 55, 52)), target);
    sun.parallel = true;
    sun.ceiling = camera->ceiling;
    sun.spread = 1.5 * camera->spread * varve_max(aspect, 1.5);
    return sun;
}

/* How much of the sun reaches a point: a shadow map, with percentage-closer filtering over its four
 * nearest samples. */
static double sunlight(const scene *lit, varve_vec3 point, varve_vec3 normal) {
    const export_canvas *sun = &lit->sunlit;
    double sample_size = 1 / sun->scale;
    varve_vec3 lifted = varve_advance(point, normal, 1.5 * sample_size);
    varve_vec3 at =
        export_canvas_project(sun, varve_unrotate(&lit->sun_axes, varve_sub(lifted, lit->sun_eye)));
    if (!(at.x >= 1 && at.y >= 1 && at.x < sun->width - 1 && at.y < sun->height - 1)) {
        return 1;
    }
    int32_t column = (int32_t)(at.x - 0.5);
    int32_t row = (int32_t)(at.y - 0.5);
    double right = at.x - 0.5 - column;
    double down = at.y - 0.5 - row;
    double limit = at.z + sample_size;
    const float *upper = sun->nearness + (size_t)row * (size_t)sun->width + column;
    const float *lower = upper + sun->width;
    return (1 - down) * ((upper[0] < limit) * (1 - right) + (upper[1] < limit) * right) +
           down * ((lower[0] < limit) * (1 - right) + (lower[1] < limit) * right);
}

/* Screen-space ambient occlusion: how much of the sky reaches a sample. On a plane its nearness is
 * the mean of any two opposite neighbours', so where they are nearer than that it lies in a hollow.
 */
static double openness(const export_canvas *seen, int32_t x, int32_t y) {
    static const float offsets[][2] = {{2, 0},  {0, 2},   {3, 3},   {-3, 3}, {7, 3},   {-3, 7},
                                       {4, 10}, {-10, 4}, {16, -1}, {1, 16}, {17, 16}, {-16, 17}};
    const float *centre = seen->nearness + (size_t)y * (size_t)seen->width + x;
    float unit = (float)varve_max(1, seen->height / 800.0);
    float to_samples = (float)(seen->camera.distance * seen->scale) / *centre;
    float hidden = 0;
    const size_t pairs = VARVE_COUNT(offsets);
    for (size_t i = 0; i < pairs; i++) {
        int32_t dx = (int32_t)(offsets[i][0] * unit);
        int32_t dy = (int32_t)(offsets[i][1] * unit);
        int32_t reach = dx < 0 ? -dx : dx;
        int32_t rise = dy < 0 ? -dy : dy;
        if (x < reach || x + reach >= seen->width || y < rise || y + rise >= seen->height) {
            continue;
        }
        ptrdiff_t step = (ptrdiff_t)dy * seen->width + dx;
        float slope =
            (0.5F * (centre[step] + centre[-step]) - *centre) * to_samples / (float)(reach + rise);
        /* What is far in front hides the sample from the camera, not from the sky. */
        if (slope > 0) {
            hidden += slope < 1 ? slope : 1 / slope;
        }
    }
    return 1 - 0.8 * hidden / (double)pairs;
}

/* Whether something well in front begins right beside a sample: an outline, which tells one step of
 * a stair from the next. */
static bool is_outline(const export_canvas *seen, int32_t x, int32_t y) {
    if (x < 1 || y < 1 || x + 1 >= seen->width || y + 1 >= seen->height) {
        return false;
    }
    const float *centre = seen->nearness + (size_t)y * (size_t)seen->width + x;
    float across = centre[1] + centre[-1];
    float down = centre[seen->width] + centre[-seen->width];
    float gap = (across > down ? across : down) - 2 * *centre;
    return gap * (float)(seen->camera.distance * seen->scale) > 5 * *centre;
}

static varve_vec3 linear_colour(uint32_t colour) {
    varve_vec3 v = varve_v3(colour >> 16 & 255, colour >> 8 & 255, colour & 255);
    return varve_scale(varve_mul(v, v), 1.0 / (255 * 255));
}

static varve_vec3 shade_sample(const scene *lit, int32_t x, int32_t y, double *open) {
    const export_canvas *seen = &lit->seen;
    size_t at = (size_t)y * (size_t)seen->width + (size_t)x;
    varve_vec3 sky =
        varve_lerp(linear_colour(0xc4d3e2), linear_colour(0xeef1f3), (double)y / seen->height);
    if (!(seen->nearness[at] > 0)) {
        return sky;
    }
    const export_surface *surface = &seen->surfaces[at];
    varve_vec3 colour = linear_colour(surface->colour);
    varve_vec3 point =
        export_canvas_unproject(seen, varve_v3(x + 0.5, y + 0.5, seen->nearness[at]));
    varve_vec3 normal = varve_scale(
        varve_v3(surface->normal[0], surface->normal[1], surface->normal[2]), 1 / 127.0);
    *open = *open < 0 ? openness(seen, x, y) : *open;
    if (varve_dot(normal, normal) > 0) {
        double facing = varve_dot(normal, lit->to_sun);
        double direct = facing > 0 ? facing * sunlight(lit, point, normal) : 0;
        double ambient = (0.33 + 0.10 * varve_dot(normal, lit->up) - 0.16 * normal.z) * *open;
        colour = varve_mul(colour, varve_advance(varve_scale(varve_v3(0.92, 1, 1.14), ambient),
                                                 varve_v3(0.82, 0.77, 0.68), direct * sqrt(*open)));
    }
    colour = varve_scale(colour, is_outline(seen, x, y) ? 0.45 : 1);
    double haze = varve_max(point.z / seen->camera.distance - 1.1, 0);
    return varve_lerp(colour, sky, 0.8 * haze / (haze + 6));
}

typedef struct shading {
    const scene *lit;
    export_image *image;
} shading;

/* Supersampling with a box filter, and then a gamma of 2. */
static void shade_row(void *user, size_t y, uint32_t worker) {
    (void)worker;
    const scene *lit = ((const shading *)user)->lit;
    export_image *image = ((const shading *)user)->image;
    for (uint32_t x = 0; x < image->width; x++) {
        varve_vec3 sum = {0, 0, 0};
        double open = -1;
        for (uint32_t i = 0; i < SAMPLES * SAMPLES; i++) {
            sum = varve_add(sum, shade_sample(lit, (int32_t)(x * SAMPLES + i % SAMPLES),
                                              (int32_t)(y * SAMPLES + i / SAMPLES), &open));
        }
        uint8_t *pixel = image->pixels + 3 * (y * image->width + x);
        for (int channel = 0; channel < 3; channel++) {
            double light = varve_component(sum, channel) / (SAMPLES * SAMPLES);
            pixel[channel] = (uint8_t)(255 * sqrt(varve_clamp(light, 0, 1)) + 0.5);
        }
    }
}

/* A large picture borrows the threads of an empty world. */
static void shade(const scene *lit, export_image *image) {
    shading rows = {lit, image};
    varve_value *nothing = varve_value_create(NULL);
    varve_world *world = NULL;
    if (image->height > 200 && varve_world_create(nothing, NULL, &world, NULL) == VARVE_OK) {
        varve_parallel(varve_world_context(world), image->height, shade_row, &rows);
    } else {
        for (size_t y = 0; y < image->height; y++) {
            shade_row(&rows, y, 0);
        }
    }
    varve_world_destroy(world);
    varve_value_destroy(nothing);
}

static scene light_scene(const export_canvas *seen, const export_canvas *sunlit) {
    const export_camera *camera = &seen->camera;
    const export_camera *sun = &sunlit->camera;
    scene lit = {
        .seen = *seen,
        .sunlit = *sunlit,
        .up = varve_unrotate(&camera->axes, varve_v3(0, 1, 0)),
        .sun_eye = varve_unrotate(&camera->axes, varve_sub(sun->eye, camera->eye)),
        .sun_axes = {varve_unrotate(&camera->axes, sun->axes.x),
                     varve_unrotate(&camera->axes, sun->axes.y),
                     varve_unrotate(&camera->axes, sun->axes.z)},
    };
    lit.to_sun = varve_scale(lit.sun_axes.z, -1);
    return lit;
}

varve_status export_picture(varve_memory *memory, const trace_state *state,
                            const export_framing *framing, export_image *image,
                            varve_error *error) {
    export_camera camera;
    VARVE_TRY(export_aim(memory, state, framing, &camera, error));
    *image = (export_image){.width = framing->lens.width, .height = framing->lens.height};
    int32_t width = (int32_t)image->width * SAMPLES;
    int32_t height = (int32_t)image->height * SAMPLES;
    int32_t sun_side = (int32_t)varve_clamp(varve_max(width, height), 64, 4096);
    export_camera sun = place_sun(&camera, (double)width / height);
    export_canvas canvases[2];
    varve_memory *scratch = varve_memory_child(memory);
    image->pixels = varve_alloc(memory, (size_t)image->width * image->height, 3);
    if (scratch == NULL || image->pixels == NULL ||
        !export_canvas_create(scratch, &canvases[0], &camera, width, height, true) ||
        !export_canvas_create(scratch, &canvases[1], &sun, sun_side, sun_side, false)) {
        varve_memory_destroy(scratch);
        return no_memory(error);
    }
    canvases[1].line_width =
        varve_max(1, canvases[0].line_width * canvases[1].scale / canvases[0].scale);
    varve_status status = export_draw(scratch, state, framing->filter, canvases, 2, error);
    if (status == VARVE_OK) {
        scene lit = light_scene(&canvases[0], &canvases[1]);
        shade(&lit, image);
    }
    varve_memory_destroy(scratch);
    return status;
}
