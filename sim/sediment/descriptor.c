/* The sediment subsystem: its commands, and all that it reports. */
#include "sediment/fill.h"

static const varve_command_type commands[] = {
    {VARVE_COMMAND("light"), .table = &sediment_light_table, .patches = true,
     .apply = sediment_apply_light, .help = "Changes any of a light's keys"},
    {VARVE_COMMAND("freeze"), .table = &sediment_sphere_table, .apply = sediment_apply_freeze,
     .help = "Stops regrowth in a sphere; frozen sediment still melts"},
    {VARVE_COMMAND("thaw"), .table = &sediment_sphere_table, .apply = sediment_apply_thaw,
     .help = "Lets what is frozen in a sphere regrow again"},
    {VARVE_COMMAND("edit"), .table = &sediment_chunk_table, .patches = true,
     .apply = sediment_apply_edit,
     .help = "Changes any of a chunk's keys, and builds it again from scratch"},
    {VARVE_COMMAND("edit_web"), .table = &sediment_web_table, .patches = true,
     .apply = sediment_apply_edit,
     .help = "Changes any of a web's keys, and builds it again from scratch"},
    {VARVE_COMMAND("query"), .table = &sediment_query_table, .patches = true,
     .apply = sediment_apply_query, .help = "Changes any of a query's keys"},
    {VARVE_COMMAND("add"), .table = &sediment_chunk_table, .apply = sediment_apply_add,
     .help = "Adds a chunk"},
    {VARVE_COMMAND("add_web"), .table = &sediment_web_table, .apply = sediment_apply_add_web,
     .help = "Adds a web"},
    {VARVE_COMMAND("add_light"), .table = &sediment_light_table, .apply = sediment_apply_add_light,
     .help = "Adds a light"},
    {VARVE_COMMAND("add_query"), .table = &sediment_query_table, .apply = sediment_apply_add_query,
     .help = "Adds a query"},
    {VARVE_COMMAND("remove"), .table = &sediment_removal_table, .removes = true,
     .apply = sediment_apply_remove, .help = "Removes a chunk, a web, a light or a query"},
};

static const varve_field fill_changed_fields[] = {
    {VARVE_FIELD(varve_sediment_fill_changed, voxel), .help = "Its indices in the chunk"},
    {VARVE_FIELD(varve_sediment_fill_changed, before), .help = "The fill that it had"},
    {VARVE_FIELD(varve_sediment_fill_changed, after), .help = "The fill that it has"},
};

static const varve_table fill_changed_table = {
    VARVE_TABLE(varve_sediment_fill_changed, fill_changed_fields)};

static const varve_field froze_fields[] = {
    {VARVE_FIELD(varve_sediment_froze, position), .unit = "m", .help = "The sphere's centre"},
    {VARVE_FIELD(varve_sediment_froze, radius), .unit = "m", .help = "The sphere's radius"},
    {VARVE_FIELD(varve_sediment_froze, voxels), .help = "How many were not frozen before"},
};

static const varve_table froze_table = {VARVE_TABLE(varve_sediment_froze, froze_fields)};

static const varve_event_type events[] = {
    [SEDIMENT_EVENT_FILL_CHANGED] = {VARVE_EVENT("fill_changed"), .table = &fill_changed_table,
                                     .on_request = true, .help = "A voxel melted or regrew"},
    [SEDIMENT_EVENT_FROZE] = {VARVE_EVENT("froze"), .table = &froze_table,
                              .help = "A freeze touched a chunk's sculpted shape"},
    [SEDIMENT_EVENT_QUERY_CHANGED] = {VARVE_EVENT("query_changed"),
                                      .table = &sediment_query_changed_table,
                                      .help = "A query's count changed"},
    [SEDIMENT_EVENT_PARTICLE] = {VARVE_EVENT("particle"), .table = &sediment_particle_table,
                                 .help = "Melting or freezing spawned a particle"},
    [SEDIMENT_EVENT_AUDIO] = {VARVE_EVENT("audio"), .table = &sediment_audio_table,
                              .help = "A point to play a chunk's melting from"},
};

#define OF_CHUNKS .of = SEDIMENT_CHUNK_KINDS

static const varve_quantity metrics[] = {
    [SEDIMENT_METRIC_FILLED] = {VARVE_QUANTITY("filled"), .unit = "voxels",
                                .of = SEDIMENT_CHUNK_KINDS " sediment.query",
                                .help = "Voxels with a fill above 0"},
    [SEDIMENT_METRIC_VOLUME] = {VARVE_QUANTITY("volume"), OF_CHUNKS, .unit = "m^3",
                                .help = "The voxels' volume, weighted by their fill"},
    [SEDIMENT_METRIC_FROZEN] = {VARVE_QUANTITY("frozen"), OF_CHUNKS, .unit = "voxels",
                                .help = "Sculpted voxels that are frozen, filled or not"},
    [SEDIMENT_METRIC_MELTED] = {VARVE_QUANTITY("melted"), OF_CHUNKS, .unit = "m^3",
                                .help = "All that has melted so far"},
    [SEDIMENT_METRIC_COLLIDERS] = {VARVE_QUANTITY("colliders"), OF_CHUNKS, .unit = "boxes",
                                   .help = "Its colliders"},
    [SEDIMENT_METRIC_COLLIDER_VOLUME] = {VARVE_QUANTITY("collider_volume"), OF_CHUNKS,
                                         .unit = "m^3", .help = "The volume of its colliders"},
    [SEDIMENT_METRIC_PARTICLES] = {VARVE_QUANTITY("particles"), OF_CHUNKS, .unit = "particles",
                                   .help = "Particles spawned so far"},
    [SEDIMENT_METRIC_ALL_COLLIDERS] = {VARVE_QUANTITY("colliders"), .unit = "boxes",
                                       .help = "The colliders of all chunks and webs"},
    [SEDIMENT_METRIC_AUDIO_LEVEL] = {VARVE_QUANTITY("audio_level"), .unit = "m^3",
                                     .help = "What melted in this frame"},
};

static const uint32_t fill_colours[] = {0x7d6bb8, 0xa9e0f2}; /* frozen sediment looks like ice */

static const varve_array arrays[] = {
    [SEDIMENT_ARRAY_FILL] = {VARVE_ARRAY("fill", VARVE_U16, VARVE_VOXELS), .unit = "1/65535",
                             .colour = 0x7d6bb8, .tint = "frozen", .palette = fill_colours,
                             .palette_count = VARVE_COUNT(fill_colours),
                             .help = "How full each voxel is"},
    [SEDIMENT_ARRAY_FROZEN] = {VARVE_ARRAY("frozen", VARVE_U8, VARVE_GRID), .unit = "flag",
                               .help = "1 where regrowth is stopped"},
    [SEDIMENT_ARRAY_PIECE] = {VARVE_ARRAY("piece", VARVE_U16, VARVE_GRID), .unit = "index",
                              .help = "The fracture that split each voxel off, from 1, or else 0"},
    [SEDIMENT_ARRAY_SDF] = {VARVE_ARRAY("sdf", VARVE_F32, VARVE_GRID), .unit = "m", .derived = true,
                            .help =
                                "The distance from each centre to the surface, negative inside"},
    [SEDIMENT_ARRAY_INSTANCES] = {VARVE_ARRAY("instances", VARVE_F32, VARVE_CELLS),
                                  .unit = "voxels", .derived = true, .self_hashed = true,
                                  .help = "The render shape: cells with corners on the surface"},
    [SEDIMENT_ARRAY_COLLIDERS] = {VARVE_ARRAY("colliders", VARVE_I32, VARVE_BOXES),
                                  .unit = "voxels", .derived = true,
                                  .help = "Boxes: low x, y and z, then high, which is exclusive"},
    [SEDIMENT_ARRAY_INSTANCE_PIECE] = {VARVE_ARRAY("instance_piece", VARVE_U16, VARVE_PLAIN),
                                       .unit = "index", .derived = true, .self_hashed = true,
                                       .help = "The piece that each instance belongs to"},
    [SEDIMENT_ARRAY_MESH] = {VARVE_ARRAY("mesh", VARVE_U32, VARVE_INDEXED), .unit = "index",
                             .derived = true, .colour = 0x7d6bb8, .tint = "mesh_frozen",
                             .palette = fill_colours, .palette_count = VARVE_COUNT(fill_colours),
                             .help = "A smooth chunk's triangles, with a part for each block"},
    [SEDIMENT_ARRAY_MESH_VERTICES] =
        {VARVE_ARRAY("mesh_vertices", VARVE_F32, VARVE_PLAIN), .unit = "voxels", .derived = true,
         .help = "Their corners: a position, and a unit normal along the chunk's axes"},
    [SEDIMENT_ARRAY_MESH_PIECE] = {VARVE_ARRAY("mesh_piece", VARVE_U16, VARVE_PLAIN),
                                   .unit = "index", .derived = true,
                                   .help = "The piece that each triangle belongs to"},
    [SEDIMENT_ARRAY_MESH_FROZEN] = {VARVE_ARRAY("mesh_frozen", VARVE_U8, VARVE_PLAIN),
                                    .unit = "flag", .derived = true,
                                    .help = "1 for each triangle of a frozen voxel"},
};

static const varve_quantity timers[] = {
    [SEDIMENT_TIMER_MELT] = {VARVE_QUANTITY("melt"),
                             .help = "Finding the lit voxels and draining them"},
    [SEDIMENT_TIMER_REGROW] = {VARVE_QUANTITY("regrow"),
                               .help = "Finding the voxels that are due and growing them"},
    [SEDIMENT_TIMER_SDF] = {VARVE_QUANTITY("sdf"), .help = "Updating the distance fields"},
    [SEDIMENT_TIMER_INSTANCES] = {VARVE_QUANTITY("instances"),
                                  .help = "Updating the render shapes"},
    [SEDIMENT_TIMER_COLLIDERS] = {VARVE_QUANTITY("colliders"), .help = "Updating the colliders"},
    [SEDIMENT_TIMER_QUERIES] = {VARVE_QUANTITY("queries"), .help = "Updating the queries' counts"},
    [SEDIMENT_TIMER_EFFECTS] = {VARVE_QUANTITY("effects"), .help = "Raising particles and audio"},
    [SEDIMENT_TIMER_MESH] = {VARVE_QUANTITY("mesh"), .help = "Updating the smooth chunks' meshes"},
};

static const varve_quantity counters[] = {
    [SEDIMENT_COUNTER_RAYS] = {VARVE_QUANTITY("rays"), .help = "Rays traced from faces to lights"},
    [SEDIMENT_COUNTER_WORLD_RAYS] = {VARVE_QUANTITY("world_rays"),
                                     .help =
                                         "Those that were also cast against the world's solids"},
    [SEDIMENT_COUNTER_CHANGES] = {VARVE_QUANTITY("changes"), .help = "Voxels whose fill changed"},
    [SEDIMENT_COUNTER_BOX_TESTS] =
        {VARVE_QUANTITY("box_tests"),
         .help = "Boxes tested to find the chunks and movers near something"},
    [SEDIMENT_COUNTER_MESHED_BLOCKS] = {VARVE_QUANTITY("meshed_blocks"),
                                        .help = "Blocks of smooth chunks that were meshed again"},
};

const varve_subsystem varve_sediment_subsystem = {
    VARVE_SUBSYSTEM("sediment"),
    .help = "Voxel deposits that melt under light, regrow and freeze",
    .stage = VARVE_SHAPE,
    .behaviour = 1,
    .params = &sediment_params_table,
    VARVE_COMMANDS(commands),
    VARVE_EVENTS(events),
    VARVE_METRICS(metrics),
    VARVE_ARRAYS(arrays),
    VARVE_TIMERS(timers),
    VARVE_COUNTERS(counters),
    .solids = &sediment_solids,
    .create = sediment_create,
    .start = sediment_start,
    .step = sediment_step,
    .visit = sediment_visit,
    .rebuild = sediment_rebuild,
    .publish = sediment_publish,
    .check = sediment_check,
    .restored = sediment_restored,
};
