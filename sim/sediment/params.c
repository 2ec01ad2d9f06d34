/* The keys of chunks, webs and lights. */
#include "sediment/fill.h"

#define LENGTH .unit = "m", .min = 1e-4, .max = 1e4

static const char *const op_names[] = {"add", "subtract", "fracture", NULL};
static const char *const start_names[] = {"full", "empty", NULL};
static const char *const surface_names[] = {"voxels", "smooth", NULL};
static const char *const kind_names[] = {"point", "spot", NULL};

static const varve_field sculpt_fields[] = {
    {VARVE_FIELD(sediment_sculpt, op), .choices = op_names,
     .help = "What it does to the voxels whose centres it holds"},
    VARVE_SHAPE_FIELDS(sediment_sculpt, shape),
};

static bool check_sculpt(const void *record, varve_complaint *complaint) {
    return varve_shape_check(&((const sediment_sculpt *)record)->shape, complaint);
}

static const varve_table sculpt_table = {VARVE_TABLE(sediment_sculpt, sculpt_fields),
                                         .check = check_sculpt};

/* clang-format off */
#define SHARED_FIELDS                                                                              \
    {VARVE_FIELD(sediment_chunk_def, voxel_size), LENGTH, .initial = 0.1,                          \
     .help = "Each side is cut into size / voxel_size voxels, rounded to the nearest"},            \
    {VARVE_FIELD(sediment_chunk_def, scale), .initial = 1, .min = 1e-3, .max = 1e3,                \
     .help = "Stretches it about its centre, keeping its voxels"},                                 \
    {VARVE_FIELD(sediment_chunk_def, position), VARVE_POSITION, .help = "Its centre"},             \
    {VARVE_FIELD(sediment_chunk_def, rotation), VARVE_ANGLES,                                      \
     .help = "Turns about the fixed x, y and z axes, in that order"},                              \
    {VARVE_FIELD(sediment_chunk_def, on_ground), VARVE_ON_GROUND},                                 \
    {VARVE_FIELD(sediment_chunk_def, start), .choices = start_names,                               \
     .help = "What it is before it is sculpted"},                                                  \
    {VARVE_LIST_FIELD(sediment_chunk_def, sculpt), .table = &sculpt_table,                         \
     .max_count = SEDIMENT_MAX_SHAPES,                                                             \
     .help = "Shapes to apply in order, placed from its centre and before scale"},                 \
    {VARVE_FIELD(sediment_chunk_def, regrow_rate), .unit = "1/s", .min = 0, .max = 1e6,            \
     .help = "Full voxels a second that it grows back by; 0 for never"},                           \
    {VARVE_FIELD(sediment_chunk_def, regrow_delay), .unit = "s", .initial = 1, .min = 0,           \
     .max = 1e6, .help = "How long a voxel must be unlit before it grows back"},                   \
    {VARVE_FIELD(sediment_chunk_def, sdf_band), .unit = "voxels", .initial = 4, .min = 1,          \
     .max = 16, .help = "How far from the surface the distance field is clamped"},                 \
    {VARVE_FIELD(sediment_chunk_def, collider_depth), .initial = SEDIMENT_MAX_DEPTH, .min = 0,     \
     .max = 64,                                                                                    \
     .help = "How often the colliders' octree may split; the default reaches single voxels"},      \
    {VARVE_FIELD(sediment_chunk_def, max_colliders), .initial = 1024, .min = 1, .max = 1000000,    \
     .help = "Colliders are coarsened until there are at most this many"},                         \
    {VARVE_FIELD(sediment_chunk_def, melt_particles), .unit = "1/m^3", .min = 0, .max = 1e9,       \
     .help = "Particles spawned for each cubic metre that melts"},                                 \
    {VARVE_FIELD(sediment_chunk_def, freeze_particles), .unit = "1/m^3", .min = 0, .max = 1e9,     \
     .help = "Particles spawned for each cubic metre that freezes"}
/* clang-format on */

static const varve_field chunk_fields[] = {
    {VARVE_FIELD(sediment_chunk_def, id), .declares = "sediment.chunk", .required = true,
     .help = "Its name"},
    {VARVE_FIELD(sediment_chunk_def, size), LENGTH, .required = true,
     .help = "Its edges, before scale"},
    SHARED_FIELDS,
    {VARVE_FIELD(sediment_chunk_def, surface), .choices = surface_names,
     .help = "Whether its distance field and render shape are stepped, or follow the true shapes "
             "and partial fill; a smooth one has a mesh too"},
};

static const varve_field web_fields[] = {
    {VARVE_FIELD(sediment_chunk_def, id), .declares = "sediment.web", .required = true,
     .help = "Its name"},
    {VARVE_ROW("size", offsetof(sediment_chunk_def, size), (varve_vec2){0}), LENGTH,
     .required = true, .help = "Its edges along x and z, before scale"},
    {VARVE_FIELD_AS("height", sediment_chunk_def, size.z), LENGTH, .initial = 0.1,
     .help = "How tall a full column is, before scale"},
    SHARED_FIELDS,
};

static bool check_voxels(const sediment_chunk_def *def, int count, varve_complaint *complaint) {
    const double *voxel_size = &def->voxel_size;
    double total = 1;
    for (int i = 0; i < count; i++) {
        double side = varve_component(def->size, i);
        double voxels = sediment_voxels_along(side, *voxel_size);
        if (voxels < 1 || voxels > SEDIMENT_MAX_SIDE) {
            return varve_complain(complaint, voxel_size,
                                  "a side of %g m would have %.0f voxels of %g m; it needs 1 to %d",
                                  side, voxels, *voxel_size, SEDIMENT_MAX_SIDE);
        }
        total *= voxels;
    }
    return total <= SEDIMENT_MAX_VOXELS ||
           varve_complain(complaint, voxel_size,
                          "it would have %.0f voxels, and the most is %d (512 a side)", total,
                          SEDIMENT_MAX_VOXELS);
}

static bool check_chunk(const void *record, varve_complaint *complaint) {
    return check_voxels(record, 3, complaint);
}

static bool check_web(const void *record, varve_complaint *complaint) {
    return check_voxels(record, 2, complaint);
}

const varve_table sediment_chunk_table = {VARVE_TABLE(sediment_chunk_def, chunk_fields),
                                          .check = check_chunk};
const varve_table sediment_web_table = {VARVE_TABLE(sediment_chunk_def, web_fields),
                                        .check = check_web};

static const varve_field light_fields[] = {
    {VARVE_FIELD(sediment_light_def, id), .declares = "sediment.light", .required = true,
     .help = "Its name"},
    {VARVE_FIELD(sediment_light_def, kind), .choices = kind_names,
     .help = "Whether it shines all round or in a cone"},
    VARVE_MOTION_FIELDS(sediment_light_def, motion, false),
    {VARVE_FIELD(sediment_light_def, direction), VARVE_DIRECTION, .initial_vector = {0, -1, 0},
     .help = "Where a spot points, unless its path has directions"},
    {VARVE_FIELD(sediment_light_def, angle), .unit = "deg", .initial = 45, .min = 1e-3, .max = 360,
     .help = "A spot's whole cone"},
    {VARVE_FIELD(sediment_light_def, range), .unit = "m", .initial = 10, .min = 0, .max = 1e5,
     .help = "Voxels farther away than this are not lit"},
    {VARVE_FIELD(sediment_light_def, rate), .unit = "1/s", .initial = 1, .min = 0, .max = 1e6,
     .help = "Full voxels a second that it takes from each voxel that it lights"},
    {VARVE_FIELD(sediment_light_def, on), .initial = true, .help = "Whether it shines"},
    {VARVE_FIELD(sediment_light_def, melts), .initial = true,
     .help = "Whether the light melts what it shines on"},
};

static bool check_light(const void *record, varve_complaint *complaint) {
    return varve_motion_check(&((const sediment_light_def *)record)->motion, complaint);
}

const varve_table sediment_light_table = {VARVE_TABLE(sediment_light_def, light_fields),
                                          .check = check_light};

static const varve_field sphere_fields[] = {
    {VARVE_FIELD(sediment_sphere, position), VARVE_POSITION, .help = "The sphere's centre"},
    {VARVE_FIELD(sediment_sphere, radius), .unit = "m", .initial = 1, .min = 0, .max = 1e6,
     .help = "It takes in the voxels whose centres are this near"},
    {VARVE_FIELD(sediment_sphere, on_ground), VARVE_ON_GROUND},
};

const varve_table sediment_sphere_table = {VARVE_TABLE(sediment_sphere, sphere_fields)};

static const varve_field removal_fields[] = {
    {VARVE_FIELD(sediment_removal, id), .required = true,
     .refers = SEDIMENT_CHUNK_KINDS " sediment.light sediment.query",
     .help = "A chunk, a web, a light or a query"},
    {VARVE_FORGET(sediment_removal)},
};

const varve_table sediment_removal_table = {VARVE_TABLE(sediment_removal, removal_fields)};

static const varve_field params_fields[] = {
    {VARVE_LIST_FIELD(sediment_params, chunks), .table = &sediment_chunk_table,
     .max_count = SEDIMENT_MAX_CHUNKS, .help = "Sculpted boxes of voxels"},
    {VARVE_LIST_FIELD(sediment_params, webs), .table = &sediment_web_table,
     .max_count = SEDIMENT_MAX_CHUNKS, .help = "Height maps that cover the ground"},
    {VARVE_LIST_FIELD(sediment_params, lights), .table = &sediment_light_table,
     .max_count = SEDIMENT_MAX_LIGHTS, .help = "Lights, which melt what they shine on"},
    {VARVE_LIST_FIELD(sediment_params, queries), .table = &sediment_query_table,
     .max_count = 100000, .help = "Shapes that count the filled voxels whose centres they hold"},
};

static bool check_params(const void *record, varve_complaint *complaint) {
    const sediment_params *params = record;
    return params->chunks.count + params->webs.count <= SEDIMENT_MAX_CHUNKS ||
           varve_complain(complaint, &params->webs, "there may be %d chunks and webs in all",
                          SEDIMENT_MAX_CHUNKS);
}

const varve_table sediment_params_table = {VARVE_TABLE(sediment_params, params_fields),
                                           .check = check_params};
