/* The tables of the terrain's keys. */
#include "terrain/params.h"

enum { NOT_GIVEN = 2 * TERRAIN_MAX_WIDTH };

const char *const terrain_generator_names[] = {"hills", "flat", "heightmap", NULL};

static const char *const view_names[] = {"near", "default", "far", NULL};
static const int32_t view_radii[] = {2, 4, 8};

int32_t terrain_viewer_radius(const terrain_viewer_def *def) {
    return def->radius >= 0 ? def->radius : view_radii[def->view];
}

ibox terrain_probe_box(const terrain_probe_def *def) {
    return ibox_between(def->block, def->to.x == NOT_GIVEN ? def->block : def->to);
}

static const varve_field model_fields[] = {
    {VARVE_FIELD(terrain_model_def, id), .required = true, .declares = "terrain.model",
     .help = "The model's name"},
    {VARVE_FIELD(terrain_model_def, file), .required = true, .asset = VARVE_ASSET_VOXELS,
     .help = "A MagicaVoxel file, whose colour indices become block types"},
    {VARVE_FIELD(terrain_model_def, position), VARVE_POSITION,
     .help = "The centre of the box around its visible voxels"},
    {VARVE_FIELD(terrain_model_def, on_ground), VARVE_ON_GROUND},
};

const varve_table terrain_model_table = {VARVE_TABLE(terrain_model_def, model_fields)};

static const varve_field viewer_fields[] = {
    {VARVE_FIELD(terrain_viewer_def, id), .required = true, .declares = "terrain.viewer",
     .help = "The viewer's name"},
    VARVE_MOTION_FIELDS(terrain_viewer_def, motion, false),
    {VARVE_FIELD(terrain_viewer_def, view), .choices = view_names, .initial = 1,
     .help = "How far it sees: a radius of 2, 4 or 8 chunks"},
    {VARVE_FIELD(terrain_viewer_def, radius), .unit = "chunks", .initial = -1, .min = 0,
     .max = TERRAIN_MAX_RADIUS, .help = "How far it sees, in place of view"},
    {VARVE_FIELD(terrain_viewer_def, lod_levels), .initial = -1, .min = 0, .max = TERRAIN_MAX_RINGS,
     .help = "Its rings of coarser meshes, in place of the terrain's lod_levels"},
    {VARVE_FIELD(terrain_viewer_def, budget), .unit = "chunks", .min = 0, .max = 1 << 16,
     .help = "The most chunks that it begins to show in one frame; 0 for no limit"},
};

static bool check_viewer(const void *record, varve_complaint *complaint) {
    const terrain_viewer_def *def = record;
    return varve_motion_check(&def->motion, complaint);
}

const varve_table terrain_viewer_table = {VARVE_TABLE(terrain_viewer_def, viewer_fields),
                                          .check = check_viewer};

static const varve_field probe_fields[] = {
    {VARVE_FIELD(terrain_probe_def, id), .required = true, .declares = "terrain.probe",
     .help = "The probe's name"},
    {VARVE_FIELD(terrain_probe_def, block), TERRAIN_BLOCK_RANGE, .required = true,
     .help = "The block that it watches"},
    {VARVE_FIELD(terrain_probe_def, to), TERRAIN_BLOCK_RANGE,
     .initial_vector = {NOT_GIVEN, NOT_GIVEN, NOT_GIVEN},
     .help = "The opposite corner of a box to watch, which it includes"},
    {VARVE_FIELD(terrain_probe_def, on_ground),
     .help = "Whether y is measured from the generator's surface at block"},
};

static bool check_probe(const void *record, varve_complaint *complaint) {
    const terrain_probe_def *def = record;
    uint64_t chunks = ibox_volume(terrain_chunks_of(terrain_probe_box(def)));
    if (chunks > TERRAIN_MAX_SURVEY) {
        return varve_complain(complaint, &def->to,
                              "the box reaches into %llu chunks, and a probe may watch %d",
                              (unsigned long long)chunks, TERRAIN_MAX_SURVEY);
    }
    return true;
}

const varve_table terrain_probe_table = {VARVE_TABLE(terrain_probe_def, probe_fields),
                                         .check = check_probe};

static const varve_field layer_fields[] = {
    {VARVE_FIELD(terrain_layer_def, name), .required = true,
     .help = "The name that a plugin gives it"},
    {VARVE_LIST_FIELD(terrain_layer_def, values), .min = -1e15, .max = 1e15, .max_count = 65536,
     .help = "Its settings, whose meaning is its own"},
};

static const varve_table layer_table = {VARVE_TABLE(terrain_layer_def, layer_fields)};

static const varve_field params_fields[] = {
    {VARVE_FIELD(terrain_params, size), .unit = "m", .min = 1, .max = TERRAIN_MAX_WIDTH,
     .initial_vector = {TERRAIN_MAX_WIDTH, TERRAIN_MAX_HEIGHT, TERRAIN_MAX_WIDTH},
     .help = "The face in blocks, at most 8192 high: x and z are centred on 0, and y starts at 0"},
    {VARVE_FIELD(terrain_params, generator), .choices = terrain_generator_names,
     .help = "What makes the blocks that no edit has touched"},
    {VARVE_FIELD(terrain_params, ground), .unit = "m", .initial = 1024, .min = 0,
     .max = TERRAIN_MAX_HEIGHT,
     .help = "The height of flat ground, of the middle of the hills, or of a heightmap's black"},
    {VARVE_FIELD(terrain_params, relief), .unit = "m", .initial = 128, .min = 0,
     .max = TERRAIN_MAX_HEIGHT,
     .help = "A heightmap's rise over 2^depth samples, so white is just below it; or from valleys "
             "to hilltops"},
    {VARVE_FIELD(terrain_params, heightmap), .asset = VARVE_ASSET_IMAGE,
     .help = "A grey PNG, .r16 or .raw for the heightmap generator, with pixel (column, row) at "
             "(x, z)"},
    {VARVE_FIELD(terrain_params, cache_chunks), .unit = "chunks", .initial = 1024, .min = 1,
     .max = 1 << 20, .help = "The most chunks of block data to keep in memory, at 76 KiB each"},
    {VARVE_FIELD(terrain_params, lod_levels), .min = 0, .max = TERRAIN_MAX_RINGS,
     .help = "Rings of coarser surface meshes beyond each viewer's chunks, each twice as far"},
    {VARVE_LIST_FIELD(terrain_params, models), .table = &terrain_model_table, .max_count = 4096,
     .help = "Voxel models, stamped in order as the generator's last layer"},
    {VARVE_LIST_FIELD(terrain_params, viewers), .table = &terrain_viewer_table,
     .max_count = TERRAIN_MAX_VIEWERS, .help = "Cameras, around which chunks are shown"},
    {VARVE_LIST_FIELD(terrain_params, probes), .table = &terrain_probe_table,
     .max_count = TERRAIN_MAX_PROBES, .help = "Blocks and boxes to watch"},
    {VARVE_FIELD(terrain_params, lod_builds),
     .help = "Whether rings keep what is built as boxes, and not as bumps in the ground"},
    {VARVE_LIST_FIELD(terrain_params, layers), .table = &layer_table,
     .max_count = TERRAIN_MAX_LAYERS,
     .help = "Layers from plugins, which run in order after the generator"},
};

static bool check_params(const void *record, varve_complaint *complaint) {
    const terrain_params *params = record;
    if (params->size.y > TERRAIN_MAX_HEIGHT) {
        return varve_complain(complaint, &params->size, "a face is at most %d blocks high, not %d",
                              TERRAIN_MAX_HEIGHT, params->size.y);
    }
    if (params->generator == TERRAIN_HEIGHTMAP && params->heightmap == NULL) {
        return varve_complain(complaint, &params->generator,
                              "the heightmap generator needs a \"heightmap\" file");
    }
    if (params->generator != TERRAIN_HEIGHTMAP && params->heightmap != NULL) {
        return varve_complain(complaint, &params->heightmap,
                              "a heightmap is used only with \"generator\": \"heightmap\"");
    }
    return true;
}

const varve_table terrain_params_table = {VARVE_TABLE(terrain_params, params_fields),
                                          .check = check_params};
