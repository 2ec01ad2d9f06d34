/* What a level of a million triangles costs, and its rays against Embree's. All is on one thread,
 * and times are the processor's.
 *
 *     peer_levels [MESH...]
 *
 * The level is made here, as level.obj in the working folder, which is removed again: hills of 0.5
 * m cells, with 5,000 houses and boulders on them. Each MESH is a further contest of rays. The
 * status is 1 if a figure is beyond its bound, or if the two disagree. */
#include <varve/scenario.h>

#include <embree3/rtcore.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#define LEVEL "level.obj"

enum {
    CELLS = 600,
    THINGS = 2500,
    RINGS = 5,
    COLUMNS = 10,
    RAYS = 1 << 18,
    TURNS = 5,
    BATCH = 128
};

static varve_error error;
static bool passed = true;

static void must(bool succeeded) {
    if (!succeeded) {
        char text[2048];
        fprintf(stderr, "%s\n",
                error.status ? varve_error_text(&error, text, sizeof text) : "a call failed");
        exit(2);
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void report(const char *what, double figure, const char *unit, double bound) {
    printf("%-52s %8.2f %-2s (at most %g)\n", what, figure, unit, bound);
    passed = passed && figure <= bound;
}

/* ---- The level ------------------------------------------------------------------------------- */

static varve_vec3 on_hills(double x, double z) {
    return varve_v3(x, 6 * sin(x / 23) * sin(z / 31) + 0.4 * sin(x / 2 + z / 3), z);
}

/* Quads over the last rows by columns of vertices. */
static void write_quads(FILE *file, int rows, int columns) {
    for (int at = -rows * columns; at < -columns; at++) {
        if ((at + 1) % columns != 0) {
            fprintf(file, "f %d %d %d %d\n", at, at + columns, at + columns + 1, at + 1);
        }
    }
}

static void write_vertex(FILE *file, varve_vec3 v) {
    fprintf(file, "v %.6f %.6f %.6f\n", v.x, v.y, v.z);
}

/* A stack of rings: a boulder, or with four sides a house, whose last ring closes its roof. */
static void write_thing(FILE *file, uint64_t stream, bool house) {
    varve_vec3 at = on_hills(varve_random_between(stream, 0, 8, CELLS / 2.0),
                             varve_random_between(stream, 1, 8, CELLS / 2.0));
    double size = varve_random_between(stream, 2, 0.5, house ? 3 : 1.5);
    int rings = house ? 2 : RINGS, columns = house ? 4 : COLUMNS;
    for (int ring = 0; ring <= rings; ring++) {
        for (int column = 0; column <= columns; column++) {
            double radius = size * (house ? ring < rings : sin(VARVE_PI * (ring + 0.2) / 5.4));
            double turn = 2 * VARVE_PI * (varve_random_unit(stream, 3) + (double)column / columns);
            write_vertex(file,
                         varve_add(at, varve_v3(radius * cos(turn), 2 * size * ring / rings - 0.5,
                                                radius * sin(turn))));
        }
    }
    write_quads(file, rings + 1, columns + 1);
}

static void write_level(int cells, int things) {
    FILE *file = fopen(LEVEL, "w");
    must(file != NULL);
    for (int row = 0; row <= cells; row++) {
        for (int column = 0; column <= cells; column++) {
            write_vertex(file, on_hills(column / 2.0, row / 2.0));
        }
    }
    write_quads(file, cells + 1, cells + 1);
    for (int i = 0; i < 2 * things; i++) {
        write_thing(file, (uint64_t)i, i % 2);
    }
    must(fclose(file) == 0);
}

typedef struct level {
    varve_scenario *scenario;
    varve_run *run;
    varve_context *context;
} level;

/* `copies` of a mesh in a row. Four walkers pace in the level's bare corner. */
static level load(const char *mesh, int copies, bool peopled) {
    varve_value *document = varve_value_create(NULL);
    must(document != NULL);
    varve_set_number(document, "frames", 1e6);
    for (int i = 0; i < copies; i++) {
        char id[16];
        snprintf(id, sizeof id, "n%d", i);
        varve_value *solid = varve_set_kind(document, "physics.solids[]", VARVE_OBJECT);
        varve_set_text(solid, "id", id);
        varve_set_text(solid, "mesh", mesh);
        varve_set_vector(solid, "position", i * CELLS / 2.0, 0, 0);
    }
    for (int i = 0; peopled && i < 4; i++) {
        varve_value *actor = varve_set_kind(document, "physics.actors[]", VARVE_OBJECT);
        varve_set_text(actor, "id", (const char *[]){"a", "b", "c", "d"}[i]);
        varve_set_vector(actor, "position", 1, 2, 1 + i);
        for (int leg = 0; leg < 200; leg++) {
            varve_set_vector(actor, "route[]", leg % 2 ? 1 : 4, 0, 1 + i);
        }
    }
    level made = {0};
    varve_options options = {.size = sizeof options, .threads = 1};
    must(!varve_scenario_create(document, "level.json", &made.scenario, &error) &&
         !varve_run_create(made.scenario, &options, -1, &made.run, &error) &&
         !varve_run_step(made.run, &error));
    made.context = varve_world_context(varve_run_world(made.run));
    varve_value_destroy(document);
    return made;
}

static void unload(level *loaded) {
    varve_run_destroy(loaded->run);
    varve_scenario_destroy(loaded->scenario);
}

static double time_frames(const level *loaded) {
    double start = now();
    for (int frame = 0; frame < 2000; frame++) {
        must(!varve_run_step(loaded->run, &error));
    }
    return now() - start;
}

/* ---- Rays ------------------------------------------------------------------------------------ */

static varve_ray rays[RAYS];
static varve_hit hits[RAYS];
static float embree_ts[RAYS];

static RTCScene build_scene(RTCDevice device, const varve_asset *mesh, varve_bounds *box) {
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    float *points = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                            12, mesh->vertex_count);
    void *triangles = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                              12, mesh->triangle_count);
    must(points && triangles);
    memcpy(triangles, mesh->triangles, 12 * mesh->triangle_count);
    *box = (varve_bounds){mesh->vertices[0], mesh->vertices[0]};
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        varve_vec3 v = mesh->vertices[i];
        memcpy(points + 3 * i, (float[]){(float)v.x, (float)v.y, (float)v.z}, 12);
        *box = varve_bounds_union(*box, (varve_bounds){v, v});
    }
    RTCScene scene = rtcNewScene(device);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(scene);
    return scene;
}

static varve_vec3 point_in(varve_bounds box, uint64_t stream) {
    varve_vec3 shares = {varve_random_unit(stream, 0), varve_random_unit(stream, 1),
                         varve_random_unit(stream, 2)};
    return varve_add(box.low, varve_mul(varve_sub(box.high, box.low), shares));
}

/* Scattered rays join two random points of the bounds. The others go from a lamp above one corner
 * to a grid on the bounds' floor, row by row. */
static void make_rays(varve_bounds box, bool scattered) {
    varve_vec3 size = varve_sub(box.high, box.low);
    varve_vec3 lamp = {box.low.x, box.high.y + varve_length(size) / 10, box.low.z};
    for (size_t i = 0; i < RAYS; i++) {
        size_t column = i % 512, row = i / 512;
        varve_vec3 cell = {((double)column + 0.37) / 512, -0.01, ((double)row + 0.61) / 512};
        varve_vec3 from = scattered ? point_in(box, 2 * i) : lamp;
        varve_vec3 to =
            scattered ? point_in(box, 2 * i + 1) : varve_add(box.low, varve_mul(size, cell));
        rays[i] = (varve_ray){from, varve_sub(to, from)};
    }
}

static double time_embree(RTCScene scene) {
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    double start = now();
    for (size_t i = 0; i < RAYS; i++) {
        varve_vec3 from = rays[i].from, along = rays[i].along;
        struct RTCRayHit query = {.ray = {(float)from.x, (float)from.y, (float)from.z, 0,
                                          (float)along.x, (float)along.y, (float)along.z, 0, 1,
                                          .mask = ~0U},
                                  .hit.geomID = RTC_INVALID_GEOMETRY_ID};
        rtcIntersect1(scene, &context, &query);
        embree_ts[i] =
            query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? (float)VARVE_MISS : query.ray.tfar;
    }
    return now() - start;
}

static double time_varve(const level *loaded) {
    double start = now();
    for (size_t i = 0; i < RAYS; i += BATCH) {
        varve_cast(loaded->context, VARVE_BLOCKS_LIGHT, rays + i, hits + i, BATCH);
    }
    return now() - start;
}

static void hold_contest(const char *name) {
    level loaded = load(name, 1, false);
    const varve_asset *mesh = NULL;
    RTCDevice device = rtcNewDevice("threads=1");
    must(device && !varve_scenario_asset(loaded.scenario, VARVE_ASSET_MESH, name, &mesh, &error));
    varve_bounds box;
    RTCScene scene = build_scene(device, mesh, &box);
    printf("%s, %zu triangles\n", name, mesh->triangle_count);
    for (int scattered = 0; scattered < 2; scattered++) {
        make_rays(box, scattered);
        double embree = INFINITY, varve = INFINITY;
        for (int turn = 0; turn < TURNS; turn++) {
            embree = varve_min(embree, time_embree(scene));
            varve = varve_min(varve, time_varve(&loaded));
        }
        size_t differ = 0;
        for (size_t i = 0; i < RAYS; i++) {
            differ += fabs(hits[i].t - embree_ts[i]) > 1e-3;
        }
        char what[96];
        snprintf(what, sizeof what, "  %s: %.0f ns, Embree %.0f; %zu differ",
                 scattered ? "scattered rays" : "a lamp's rays", varve / RAYS * 1e9,
                 embree / RAYS * 1e9, differ);
        report(what, varve / embree, "x", 2);
        /* Embree's floats cannot settle a ray that grazes an edge. */
        passed = passed && differ * 1000 < RAYS;
    }
    rtcReleaseScene(scene);
    rtcReleaseDevice(device);
    unload(&loaded);
}

int main(int argc, char **argv) {
    write_level(CELLS, THINGS);
    double start = now();
    level one = load(LEVEL, 1, true);
    report("Loading: reading the file and building the tree", now() - start, "s", 1);
    struct rusage usage;
    must(getrusage(RUSAGE_SELF, &usage) == 0);
    report("The process's peak memory", (double)usage.ru_maxrss * 1024 / 1e6, "MB", 200);

    level many = load(LEVEL, 1000, true);
    report("The world's memory: 1,000 instances over one",
           (double)varve_memory_used(many.context->memory) /
               (double)varve_memory_used(one.context->memory),
           "x", 1.1);
    unload(&many);
    hold_contest(LEVEL);

    write_level(16, 0);
    level corner = load(LEVEL, 1, true);
    double whole = INFINITY, alone = INFINITY;
    for (int turn = 0; turn < TURNS; turn++) {
        whole = varve_min(whole, time_frames(&one));
        alone = varve_min(alone, time_frames(&corner));
    }
    report("A frame: the whole level over 512 triangles of it", whole / alone, "x", 1.25);
    unload(&corner);
    unload(&one);
    remove(LEVEL);
    for (int i = 1; i < argc; i++) {
        hold_contest(argv[i]);
    }
    return passed ? 0 : 1;
}
