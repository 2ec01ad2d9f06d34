/* The melt against Embree answering the same rays, both on one thread.
 *
 *     peer_embree scenarios/bench/melt-spheres.json scenarios/bench/melt-caves.json
 *
 * A scenario has one chunk, "chunk", that is not turned, and point lights that reach all of it,
 * each on a path of two keys. Embree is timed only for building its tree over the surface and for
 * the rays; finding that surface, making the rays and draining the fill are free for it. */
#include <varve/scenario.h>

#include <embree3/rtcore.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { EVERY = 8, STREAM = 64 };

typedef struct face {
    varve_ivec3 voxel;
    int side;
} face;

typedef struct contest {
    varve_memory *memory;
    RTCDevice device;
    varve_view view;
    uint16_t *before; /* the fill, as the frame found it */
    bool *lit;
    VARVE_LIST(face) faces;
    VARVE_LIST(struct RTCRay) rays; /* a ray's id is its voxel */
    double build_ms, rays_ms, varve_ms;
    size_t frames, ray_count, lit_count, disagreements;
} contest;

static varve_error error;

static void must(bool succeeded) {
    if (!succeeded) {
        char text[2048];
        fprintf(stderr, "%s\n",
                error.status ? varve_error_text(&error, text, sizeof text) : "out of memory");
        exit(2);
    }
}

static void read_clock(void *user, uint64_t *wall, uint64_t *cpu) {
    (void)user;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    *wall = *cpu = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static double now_ms(void) {
    uint64_t wall = 0, cpu = 0;
    read_clock(NULL, &wall, &cpu);
    return (double)cpu / 1e6;
}

static size_t index_of(const contest *c, varve_ivec3 at) {
    return ((size_t)at.z * c->view.shape[1] + (size_t)at.y) * c->view.shape[2] + (size_t)at.x;
}

static bool was_filled(const contest *c, varve_ivec3 at) {
    return (size_t)at.x < c->view.shape[2] && (size_t)at.y < c->view.shape[1] &&
           (size_t)at.z < c->view.shape[0] && c->before[index_of(c, at)] > 0;
}

static varve_vec3 unit(int axis) {
    return varve_v3(axis % 3 == 0, axis % 3 == 1, axis % 3 == 2);
}

static varve_vec3 normal_of(int side) {
    return varve_scale(unit(side / 2), side % 2 ? 1 : -1);
}

static varve_vec3 centre_of(face f) {
    return varve_advance(varve_v3(f.voxel.x + 0.5, f.voxel.y + 0.5, f.voxel.z + 0.5),
                         normal_of(f.side), 0.5);
}

static void find_faces(contest *c) {
    size_t width = c->view.shape[2], height = c->view.shape[1],
           count = varve_view_elements(&c->view);
    c->faces.count = 0;
    for (size_t i = 0; i < count; i++) {
        for (int side = 0; c->before[i] > 0 && side < 6; side++) {
            varve_ivec3 at = {(int32_t)(i % width), (int32_t)(i / width % height),
                              (int32_t)(i / width / height)};
            varve_vec3 n = normal_of(side);
            if (!was_filled(c, (varve_ivec3){at.x + (int)n.x, at.y + (int)n.y, at.z + (int)n.z})) {
                must(VARVE_PUSH(c->memory, &c->faces, (face){at, side}));
            }
        }
    }
}

static varve_vec3 key_position(const varve_value *light, const char *path) {
    const varve_value *x = varve_value_first(varve_value_find(light, path)),
                      *y = varve_value_next(x);
    return varve_v3(varve_value_number(x), varve_value_number(y),
                    varve_value_number(varve_value_next(y)));
}

/* In voxels, rounded as the melt rounds it. */
static varve_vec3 locate(const contest *c, const varve_value *light, double time) {
    double share = varve_min(time / varve_value_number(varve_value_find(light, "path[1].at")), 1);
    varve_vec3 world = varve_lerp(key_position(light, "path[0].position"),
                                  key_position(light, "path[1].position"), share);
    varve_vec3 fine = varve_scale(varve_sub(world, c->view.origin), 64 / c->view.spacing.x);
    return varve_scale(varve_v3(rint(fine.x), rint(fine.y), rint(fine.z)), 1.0 / 64);
}

static void add_rays(contest *c, varve_vec3 light) {
    for (size_t i = 0; i < c->faces.count; i++) {
        face f = c->faces.items[i];
        varve_vec3 from = centre_of(f), along = varve_sub(light, from);
        struct RTCRay ray = {.org_x = (float)from.x,
                             .org_y = (float)from.y,
                             .org_z = (float)from.z,
                             .dir_x = (float)along.x,
                             .dir_y = (float)along.y,
                             .dir_z = (float)along.z,
                             .tnear = (float)(0.1 / varve_length(along)),
                             .tfar = 1,
                             .mask = ~0U,
                             .id = (unsigned)index_of(c, f.voxel)};
        must(varve_dot(along, normal_of(f.side)) <= 0 || VARVE_PUSH(c->memory, &c->rays, ray));
    }
}

static RTCScene build_scene(contest *c) {
    size_t count = c->faces.count;
    RTCGeometry mesh = rtcNewGeometry(c->device, RTC_GEOMETRY_TYPE_QUAD);
    float *points =
        rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, 4 * count);
    unsigned *quads =
        rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT4, 16, count);
    must(points && quads);
    for (size_t i = 0; i < 4 * count; i++) {
        face f = c->faces.items[i / 4];
        varve_vec3 corner =
            varve_advance(centre_of(f), unit(f.side / 2 + 1), (i + 1) & 2 ? 0.5 : -0.5);
        corner = varve_advance(corner, unit(f.side / 2 + 2), i & 2 ? 0.5 : -0.5);
        memcpy(points + 3 * i, (float[]){(float)corner.x, (float)corner.y, (float)corner.z}, 12);
        quads[i] = (unsigned)i;
    }
    /* Its quickest build, since the geometry is new in every frame. */
    RTCScene scene = rtcNewScene(c->device);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_DYNAMIC);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_LOW);
    rtcSetGeometryBuildQuality(mesh, RTC_BUILD_QUALITY_LOW);
    rtcAttachGeometry(scene, mesh);
    /* The first build gets its memory, which a game's frames would have already. */
    for (int build = 0; build < 2; build++) {
        double start = now_ms();
        rtcUpdateGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0);
        rtcUpdateGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0);
        rtcCommitGeometry(mesh);
        rtcCommitScene(scene);
        c->build_ms += build * (now_ms() - start);
    }
    rtcReleaseGeometry(mesh);
    return scene;
}

/* Embree gets whichever is faster for it: coherent streams, or the other kind. */
static void trace(contest *c, RTCScene scene) {
    double best = INFINITY;
    for (int coherent = 0; coherent < 2; coherent++) {
        struct RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        context.flags =
            coherent ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT;
        for (size_t i = 0; i < c->rays.count; i++) {
            c->rays.items[i].tfar = 1;
        }
        double start = now_ms();
        for (size_t i = 0; i < c->rays.count; i += STREAM) {
            size_t count = c->rays.count - i < STREAM ? c->rays.count - i : STREAM;
            rtcOccluded1M(scene, &context, c->rays.items + i, (unsigned)count,
                          sizeof(struct RTCRay));
        }
        best = varve_min(best, now_ms() - start);
    }
    c->rays_ms += best;
    c->ray_count += c->rays.count;
}

static void answer_frame(contest *c, const varve_value *lights, double time) {
    find_faces(c);
    c->rays.count = 0;
    for (const varve_value *light = varve_value_first(lights); light;
         light = varve_value_next(light)) {
        add_rays(c, locate(c, light, time));
    }
    RTCScene scene = build_scene(c);
    trace(c, scene);
    rtcReleaseScene(scene);

    size_t count = varve_view_elements(&c->view);
    memset(c->lit, 0, count);
    for (size_t i = 0; i < c->rays.count; i++) {
        c->lit[c->rays.items[i].id] |= c->rays.items[i].tfar > 0;
    }
    const uint16_t *after = c->view.data;
    for (size_t i = 0; i < count; i++) {
        c->lit_count += after[i] < c->before[i];
        c->disagreements += c->lit[i] != (after[i] < c->before[i]);
    }
    c->frames++;
}

static void hold_contest(contest *c, const char *file) {
    varve_scenario *scenario = NULL;
    varve_run *run = NULL;
    varve_options options = {.size = sizeof options, .threads = 1, .clock = read_clock};
    size_t timer = 0;
    must(!varve_scenario_load(file, &scenario, &error) &&
         !varve_run_create(scenario, &options, -1, &run, &error) && !varve_run_step(run, &error));
    varve_world *world = varve_run_world(run);
    must(!varve_world_find(world, VARVE_ALL_CPU_TIMERS, "sediment.melt", &timer, &error) &&
         !varve_world_view(world, "chunk", "fill", &c->view, &error));
    c->before = varve_alloc(c->memory, varve_view_elements(&c->view), sizeof *c->before);
    c->lit = varve_alloc(c->memory, varve_view_elements(&c->view), sizeof *c->lit);
    must(c->before && c->lit);
    const varve_value *lights =
        varve_value_find(varve_scenario_document(scenario), "sediment.lights");
    for (int32_t frame = 1; frame <= varve_run_frames(run); frame++) {
        bool sampled = frame % EVERY == EVERY / 2;
        must((!sampled || varve_view_read(&c->view, NULL, NULL, c->before)) &&
             !varve_run_step(run, &error) &&
             !varve_world_view(world, "chunk", "fill", &c->view, &error));
        if (sampled) {
            c->varve_ms += varve_world_value(world, VARVE_ALL_CPU_TIMERS, timer);
            answer_frame(c, lights, varve_world_context(world)->time);
        }
    }
    varve_run_destroy(run);
    varve_scenario_destroy(scenario);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: %s SCENARIO...\n", argv[0]);
        return 2;
    }
    RTCDevice device = rtcNewDevice("threads=1,frequency_level=simd512");
    double product = 1;
    bool agree = true;
    must(device != NULL);
    for (int i = 1; i < argc; i++) {
        contest c = {
            .memory = varve_memory_create(NULL), .device = device, .view.size = sizeof(varve_view)};
        must(c.memory != NULL);
        hold_contest(&c, argv[i]);
        double frames = (double)c.frames, ratio = (c.build_ms + c.rays_ms) / c.varve_ms;
        printf(
            "%s: %.0f rays a frame\n  Varve  %7.2f ms\n  Embree %7.2f ms (build %.2f, rays %.2f)\n"
            "  ratio  %7.1f; they differ on %zu of %zu lit voxels\n",
            argv[i], (double)c.ray_count / frames, c.varve_ms / frames,
            (c.build_ms + c.rays_ms) / frames, c.build_ms / frames, c.rays_ms / frames, ratio,
            c.disagreements, c.lit_count);
        product *= ratio;
        /* Embree's floats cannot settle a ray that grazes an edge. */
        agree = agree && c.disagreements * 1000 < c.lit_count;
        varve_memory_destroy(c.memory);
    }
    rtcReleaseDevice(device);
    printf("geometric mean of the ratios: %.1f\n", pow(product, 1.0 / (argc - 1)));
    return agree ? 0 : 1;
}
