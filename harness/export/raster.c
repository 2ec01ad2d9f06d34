/* A scanline rasteriser with a depth buffer: it projects, clips and fills pieces. */
#include "export/raster.h"

/* tan(15 degrees): a long lens, which distorts little. */
#define HALF_VIEW 0.268

/* Of the camera's distance: what is nearer is cut away. */
#define NEAR_PLANE 1e-3

/* ---- Cameras -------------------------------------------------------------------------------- */

export_camera export_camera_between(varve_vec3 eye, varve_vec3 target) {
    export_camera camera = {
        .eye = eye, .distance = varve_length(varve_sub(target, eye)), .ceiling = INFINITY};
    camera.axes.z =
        camera.distance > 0 ? varve_normalize(varve_sub(target, eye)) : varve_v3(0, 0, -1);
    camera.distance = camera.distance > 0 ? camera.distance : 1;
    varve_vec3 right = varve_cross(camera.axes.z, varve_v3(0, 1, 0));
    camera.axes.x = varve_length(right) > 1e-9 ? varve_normalize(right) : varve_v3(1, 0, 0);
    camera.axes.y = varve_cross(camera.axes.z, camera.axes.x);
    camera.spread = camera.distance * HALF_VIEW;
    return camera;
}

varve_vec3 export_direction(double azimuth, double elevation) {
    double across = varve_cos_degrees(elevation);
    return varve_v3(across * varve_sin_degrees(azimuth), varve_sin_degrees(elevation),
                    across * varve_cos_degrees(azimuth));
}

bool export_canvas_create(varve_memory *memory, export_canvas *canvas, const export_camera *camera,
                          int32_t width, int32_t height, bool with_surfaces) {
    size_t count = (size_t)width * (size_t)height;
    *canvas = (export_canvas){
        .camera = *camera,
        .width = width,
        .height = height,
        .scale = 0.5 * height / camera->spread,
        .line_width = varve_max(1, height / 320.0),
        .nearness = varve_alloc(memory, count, sizeof(float)),
        .surfaces = with_surfaces ? varve_alloc(memory, count, sizeof(export_surface)) : NULL,
    };
    for (size_t i = 0; i < count && canvas->nearness != NULL; i++) {
        canvas->nearness[i] = -INFINITY;
    }
    return canvas->nearness != NULL && (canvas->surfaces != NULL || !with_surfaces);
}

varve_vec3 export_canvas_project(const export_canvas *canvas, varve_vec3 point) {
    const export_camera *camera = &canvas->camera;
    double shrink = camera->parallel ? 1 : camera->distance / point.z;
    return varve_v3(0.5 * canvas->width + point.x * shrink * canvas->scale,
                    0.5 * canvas->height + point.y * shrink * canvas->scale,
                    camera->parallel ? camera->distance - point.z : shrink);
}

varve_vec3 export_canvas_unproject(const export_canvas *canvas, varve_vec3 sample) {
    const export_camera *camera = &canvas->camera;
    double grow = 1 / (canvas->scale * (camera->parallel ? 1 : sample.z));
    return varve_v3((sample.x - 0.5 * canvas->width) * grow,
                    (sample.y - 0.5 * canvas->height) * grow,
                    camera->parallel ? camera->distance - sample.z : camera->distance / sample.z);
}

/* ---- Filling -------------------------------------------------------------------------------- */

/* One surface, or with Phong shading one whose normal is linear across the canvas. */
typedef struct paint {
    export_surface flat;
    bool smooth;
    varve_vec3 normal, per_x, per_y;
} paint;

static void set_normal(export_surface *surface, varve_vec3 normal) {
    normal = varve_scale(varve_normalize(normal), 127);
    for (int axis = 0; axis < 3; axis++) {
        surface->normal[axis] = (int8_t)varve_clamp(varve_component(normal, axis), -127, 127);
    }
}

/* The first sample whose centre is at or past a coordinate. */
static int32_t first_sample(double at, int32_t count) {
    double clamped = varve_clamp(at - 0.5, 0, count);
    int32_t whole = (int32_t)clamped;
    return whole + (whole < clamped);
}

static void fill_span(export_canvas *canvas, int32_t y, int32_t from, int32_t to, double nearness,
                      double step, const paint *surface) {
    size_t row = (size_t)y * (size_t)canvas->width;
    for (size_t at = row + (size_t)from; at < row + (size_t)to; at++) {
        if ((float)nearness > canvas->nearness[at]) {
            canvas->nearness[at] = (float)nearness;
            if (canvas->surfaces != NULL) {
                canvas->surfaces[at] = surface->flat;
            }
            if (surface->smooth) {
                varve_vec3 in_row = varve_advance(surface->normal, surface->per_y, y + 0.5);
                set_normal(&canvas->surfaces[at],
                           varve_advance(in_row, surface->per_x, (double)(at - row) + 0.5));
            }
        }
        nearness += step;
    }
}

static void fill_square(export_canvas *canvas, varve_vec3 centre, double side,
                        const paint *surface) {
    int32_t from = first_sample(centre.x - side / 2, canvas->width);
    int32_t to = first_sample(centre.x + side / 2, canvas->width);
    int32_t bottom = first_sample(centre.y + side / 2, canvas->height);
    for (int32_t y = first_sample(centre.y - side / 2, canvas->height); y < bottom; y++) {
        fill_span(canvas, y, from, to, centre.z, 0, surface);
    }
}

/* An edge is always followed downward, so two triangles that share it agree on where it is. */
static varve_vec3 edge_at(varve_vec3 upper, varve_vec3 lower, double y) {
    return varve_lerp(upper, lower, (y - upper.y) / (lower.y - upper.y));
}

static void order_by_height(varve_vec3 *upper, varve_vec3 *lower) {
    if (upper->y > lower->y) {
        varve_vec3 swapped = *upper;
        *upper = *lower;
        *lower = swapped;
    }
}

static void fill_triangle(export_canvas *canvas, varve_vec3 a, varve_vec3 b, varve_vec3 c,
                          const paint *surface) {
    order_by_height(&a, &b);
    order_by_height(&b, &c);
    order_by_height(&a, &b);
    int32_t bottom = first_sample(c.y, canvas->height);
    for (int32_t y = first_sample(a.y, canvas->height); y < bottom; y++) {
        double centre = y + 0.5;
        varve_vec3 one = edge_at(a, c, centre);
        varve_vec3 other = centre < b.y ? edge_at(a, b, centre) : edge_at(b, c, centre);
        varve_vec3 left = one.x < other.x ? one : other;
        varve_vec3 right = one.x < other.x ? other : one;
        int32_t from = first_sample(left.x, canvas->width);
        int32_t to = first_sample(right.x, canvas->width);
        if (from < to) {
            double step = (right.z - left.z) / (right.x - left.x);
            fill_span(canvas, y, from, to, left.z + (from + 0.5 - left.x) * step, step, surface);
        }
    }
}

/* A line is as wide as a stem would be, and never too thin to see. */
static void fill_line(export_canvas *canvas, varve_vec3 a, varve_vec3 b, const paint *surface) {
    varve_vec3 along = varve_v3(b.x - a.x, b.y - a.y, 0);
    double width =
        varve_clamp(varve_length(along) / 24, canvas->line_width, 2 * canvas->line_width);
    varve_vec3 aside = varve_scale(varve_normalize(varve_v3(along.y, -along.x, 0)), width / 2);
    fill_triangle(canvas, varve_add(a, aside), varve_add(b, aside), varve_sub(b, aside), surface);
    fill_triangle(canvas, varve_add(a, aside), varve_sub(b, aside), varve_sub(a, aside), surface);
    fill_square(canvas, a, 0.8 * width, surface);
}

/* ---- Pieces --------------------------------------------------------------------------------- */

/* Sutherland-Hodgman: keeps of a polygon what has dot(normal, point) >= least. Returns the count of
 * corners, at most twice as many. */
static size_t clip(const varve_vec3 *corners, size_t count, varve_vec3 normal, double least,
                   varve_vec3 *kept) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        varve_vec3 here = corners[i], next = corners[i + 1 < count ? i + 1 : 0];
        double from = varve_dot(normal, here), to = varve_dot(normal, next);
        if (from >= least) {
            kept[size++] = here;
        }
        if ((from >= least) != (to >= least)) {
            kept[size++] = varve_lerp(here, next, (least - from) / (to - from));
        }
    }
    return size;
}

/* Clips to the ceiling and the near plane, and projects. Returns the count of corners. */
static size_t clip_and_project(const export_canvas *canvas, const varve_vec3 *corners, size_t count,
                               varve_vec3 projected[16]) {
    const export_camera *camera = &canvas->camera;
    varve_vec3 below[8];
    if (camera->ceiling < INFINITY) {
        varve_vec3 down = varve_unrotate(&camera->axes, varve_v3(0, -1, 0));
        count = clip(corners, count, down, camera->eye.y - camera->ceiling, below);
        corners = below;
    }
    double near_z = camera->parallel ? -INFINITY : NEAR_PLANE * camera->distance;
    count = clip(corners, count, varve_v3(0, 0, 1), near_z, projected);
    for (size_t i = 0; i < count; i++) {
        projected[i] = export_canvas_project(canvas, projected[i]);
    }
    return count;
}

static void fill_polygon(export_canvas *canvas, const varve_vec3 *corners, size_t count, bool loose,
                         const paint *surface) {
    varve_bounds box = {corners[0], corners[0]};
    for (size_t i = 1; i < count; i++) {
        box =
            (varve_bounds){varve_lowest(box.low, corners[i]), varve_highest(box.high, corners[i])};
    }
    if (box.high.x < 0 || box.high.y < 0 || box.low.x > canvas->width ||
        box.low.y > canvas->height) {
        return;
    }
    /* A drop that would fall between the samples is still shown. */
    if (loose && varve_max(box.high.x - box.low.x, box.high.y - box.low.y) < canvas->line_width) {
        fill_square(canvas, varve_lerp(box.low, box.high, 0.5), canvas->line_width, surface);
        return;
    }
    for (size_t i = 2; i < count; i++) {
        fill_triangle(canvas, corners[0], corners[i - 1], corners[i], surface);
    }
}

/* Fits the normals of a triangle's corners, where they are on the canvas. */
static void interpolate_normals(const export_camera *camera, const scene_piece *piece,
                                const varve_vec3 at[3], paint *surface) {
    varve_vec3 b = varve_sub(at[1], at[0]), c = varve_sub(at[2], at[0]), normals[3];
    double area = b.x * c.y - c.x * b.y;
    /* On the canvas y runs down, so a triangle that faces the camera has a negative area. */
    if (area > -1e-6) {
        return;
    }
    for (size_t i = 0; i < 3; i++) {
        normals[i] = varve_unrotate(&camera->axes, piece->normals[i]);
    }
    varve_vec3 to_b = varve_sub(normals[1], normals[0]), to_c = varve_sub(normals[2], normals[0]);
    surface->smooth = true;
    surface->per_x = varve_advance(varve_scale(to_b, c.y / area), to_c, -b.y / area);
    surface->per_y = varve_advance(varve_scale(to_c, b.x / area), to_b, -c.x / area);
    surface->normal = varve_advance(varve_advance(normals[0], surface->per_x, -at[0].x),
                                    surface->per_y, -at[0].y);
}

static bool is_unclipped(const export_camera *camera, const scene_piece *piece,
                         const varve_vec3 *corners) {
    bool whole = true;
    for (size_t i = 0; i < piece->count; i++) {
        whole = whole && corners[i].z > 0 && piece->corners[i].y <= camera->ceiling;
    }
    return whole;
}

static void draw_face(void *user, const scene_piece *piece) {
    export_canvas *canvas = user;
    const export_camera *camera = &canvas->camera;
    varve_vec3 corners[4];
    for (size_t i = 0; i < piece->count; i++) {
        corners[i] = varve_unrotate(&camera->axes, varve_sub(piece->corners[i], camera->eye));
    }
    paint surface = {.flat.colour = piece->colour};
    if (piece->count >= 3) {
        varve_vec3 normal = varve_cross(varve_sub(corners[2], corners[0]),
                                        varve_sub(corners[piece->count - 1], corners[1]));
        bool faces_away = (camera->parallel ? normal.z : varve_dot(normal, corners[0])) > 0;
        /* Through a cut one sees into solids. */
        if (faces_away && piece->closed && camera->ceiling == INFINITY) {
            return;
        }
        if (canvas->surfaces != NULL) {
            set_normal(&surface.flat, varve_scale(normal, faces_away ? -1 : 1));
        }
    }
    varve_vec3 projected[16];
    size_t count = clip_and_project(canvas, corners, piece->count, projected);
    if (count == 0) {
        return;
    }
    if (piece->smooth && canvas->surfaces != NULL && count == 3 &&
        is_unclipped(camera, piece, corners)) {
        interpolate_normals(camera, piece, projected, &surface);
    }
    if (piece->count == 1) {
        fill_square(canvas, projected[0], 2.4 * canvas->line_width, &surface);
    } else if (piece->count == 2) {
        fill_line(canvas, projected[0], projected[1], &surface);
    } else {
        fill_polygon(canvas, projected, count, !piece->closed && !piece->smooth, &surface);
    }
}

void export_canvas_draw(void *canvas, const scene_piece *piece) {
    scene_faces(piece, draw_face, canvas);
}
