/* The terrain's commands. */
#include "terrain/query.h"
#include "terrain/state.h"

#define TYPE_RANGE .min = 0, .max = UINT16_MAX

/* Tells all that is derived from the blocks of a box that they have changed. */
varve_status terrain_outdate(terrain_state *state, ibox box) {
    VARVE_TRY(terrain_probes_outdate(state, box));
    terrain_outlines_forget(&state->outlines, terrain_chunks_of(box));
    for (size_t i = 0; i < state->viewers.count; i++) {
        for (size_t level = 0; level < TERRAIN_MAX_RINGS; level++) {
            terrain_ring_outdate(&state->viewers.items[i].rings[level], state->blocks.face, box);
        }
    }
    return terrain_meshes_outdate(&state->meshes, box);
}

/* A chunk with a run of its own is outlined apart from the fills beneath it. So the far builds
 * change when a run comes or goes, even if no block does. */
void terrain_outdate_builds(terrain_state *state, ibox chunks) {
    for (size_t i = 0; i < state->viewers.count && state->params->lod_builds; i++) {
        for (size_t level = 0; level < TERRAIN_MAX_RINGS; level++) {
            terrain_ring_untrim(&state->viewers.items[i].rings[level], terrain_blocks_in(chunks));
        }
    }
}

/* Tells the world that the blocks of a box have been written. */
static varve_status note_edit(terrain_state *state, ibox box, int32_t type, uint64_t count) {
    varve_bounds bounds = ibox_bounds(box);
    varve_terrain_edited row = {varve_lerp(bounds.low, bounds.high, 0.5), box.low, ibox_last(box),
                                type, (int64_t)count};
    varve_emit(state->context, TERRAIN_EVENT_EDITED, 0, &row);
    varve_changed(state->context, (varve_change){bounds, VARVE_BLOCKS_LIGHT | VARVE_BLOCKS_MOTION,
                                                 type != TERRAIN_AIR});
    state->written += count;
    return terrain_outdate(state, box);
}

static varve_status edit(terrain_state *state, ibox box, int32_t type) {
    box = ibox_intersection(box, state->blocks.face);
    varve_timer_start(state->context, TERRAIN_TIMER_EDIT);
    varve_status status = terrain_paint(&state->blocks, box, (uint16_t)type);
    varve_timer_stop(state->context, TERRAIN_TIMER_EDIT);
    VARVE_TRY(status);
    return note_edit(state, box, type, ibox_volume(box));
}

static bool check_on_face(const terrain_params *params, ibox box, const void *member,
                          varve_complaint *complaint) {
    ibox face = terrain_face_of(params->size);
    varve_ivec3 last = ibox_last(face);
    return ibox_overlaps(box, face) ||
           varve_complain(complaint, member,
                          "this lies outside the face, which runs from [%d, 0, %d] to [%d, %d, %d]",
                          face.low.x, face.low.z, last.x, last.y, last.z);
}

/* ---- Blocks and boxes ----------------------------------------------------------------------- */

typedef struct set_args {
    varve_ivec3 block;
    int32_t type;
} set_args;

static const varve_field set_fields[] = {
    {VARVE_FIELD(set_args, block), TERRAIN_BLOCK_RANGE, .required = true,
     .help = "The block to write"},
    {VARVE_FIELD(set_args, type), TYPE_RANGE, .required = true, .help = "Its new type; 0 is air"},
};

static const varve_table set_table = {VARVE_TABLE(set_args, set_fields)};

static bool check_set(const void *params, const void *args, varve_complaint *complaint) {
    const set_args *set = args;
    return check_on_face(params, ibox_cell(set->block), &set->block, complaint);
}

static varve_status apply_set(void *state, const varve_call *call) {
    const set_args *set = call->args;
    return edit(state, ibox_cell(set->block), set->type);
}

/* clang-format off */
#define BOX_FIELDS(record)                                                                         \
    {VARVE_FIELD_AS("min", record, first), TERRAIN_BLOCK_RANGE, .required = true,                  \
     .help = "The box's lowest block"},                                                            \
    {VARVE_FIELD_AS("max", record, last), TERRAIN_BLOCK_RANGE, .required = true,                   \
     .help = "Its highest block, which it includes"}
/* clang-format on */

typedef struct box_args {
    varve_ivec3 first, last;
} box_args;

static const varve_field fill_fields[] = {
    BOX_FIELDS(terrain_fill),
    {VARVE_FIELD(terrain_fill, type), TYPE_RANGE, .required = true,
     .help = "The new type of its blocks; 0 is air"},
};
static const varve_field bake_fields[] = {BOX_FIELDS(box_args)};

static const varve_table fill_table = {VARVE_TABLE(terrain_fill, fill_fields)};
static const varve_table bake_table = {VARVE_TABLE(box_args, bake_fields)};

/* The arguments of both commands start with their box. */
static bool check_box(const void *params, const void *args, varve_complaint *complaint) {
    const box_args *given = args;
    ibox box = ibox_inclusive(given->first, given->last);
    if (ibox_empty(box)) {
        return varve_complain(complaint, &given->last, "max is below min along some axis");
    }
    return check_on_face(params, box, &given->first, complaint);
}

static varve_status apply_fill(void *state, const varve_call *call) {
    const terrain_fill *fill = call->args;
    return edit(state, terrain_fill_box(fill), fill->type);
}

/* ---- The store ------------------------------------------------------------------------------ */

static bool check_bake(const void *params, const void *args, varve_complaint *complaint) {
    const box_args *bake = args;
    ibox face = terrain_face_of(((const terrain_params *)params)->size);
    uint64_t chunks = ibox_volume(
        terrain_chunks_of(ibox_intersection(ibox_inclusive(bake->first, bake->last), face)));
    if (chunks > TERRAIN_MAX_SURVEY) {
        return varve_complain(complaint, &bake->last,
                              "the box reaches into %llu chunks, and one bake may take %d",
                              (unsigned long long)chunks, TERRAIN_MAX_SURVEY);
    }
    return check_box(params, args, complaint);
}

static varve_status apply_bake(void *self, const varve_call *call) {
    terrain_state *state = self;
    const box_args *bake = call->args;
    ibox box = ibox_intersection(ibox_inclusive(bake->first, bake->last), state->blocks.face);
    terrain_outdate_builds(state, terrain_chunks_of(box));
    varve_timer_start(state->context, TERRAIN_TIMER_STORE);
    varve_status status = terrain_bake(&state->blocks, box);
    varve_timer_stop(state->context, TERRAIN_TIMER_STORE);
    return status;
}

typedef struct save_args {
    bool compact;
} save_args;

static const varve_field save_fields[] = {
    {VARVE_FIELD(save_args, compact),
     .help = "Whether to pack the whole world afresh, and shrink its file"},
};

static const varve_table save_table = {VARVE_TABLE(save_args, save_fields)};

static varve_status apply_save(void *self, const varve_call *call) {
    const save_args *args = call->args;
    terrain_state *state = self;
    varve_timer_start(state->context, TERRAIN_TIMER_STORE);
    varve_status status = terrain_save(&state->blocks, args->compact);
    varve_timer_stop(state->context, TERRAIN_TIMER_STORE);
    return status;
}

/* ---- The crosshair -------------------------------------------------------------------------- */

typedef struct aim_args {
    varve_vec3 origin;
    varve_id follow;
    varve_vec3 direction;
    double reach;
    int32_t type;
} aim_args;

/* clang-format off */
#define AIM_FIELDS                                                                                 \
    {VARVE_FIELD(aim_args, origin), VARVE_POSITION,                                                \
     .help = "Where the line of sight starts, or its offset from what it follows"},                \
    {VARVE_FIELD(aim_args, follow), .refers = VARVE_MOVER_KINDS,                                   \
     .help = "A body or an actor to aim from"},                                                    \
    {VARVE_FIELD(aim_args, direction), VARVE_DIRECTION, .required = true,                          \
     .help = "The way that it looks"},                                                             \
    {VARVE_FIELD(aim_args, reach), .unit = "m", .initial = 8, .min = 0, .max = 1e6,                \
     .help = "How far away the block may be"}
/* clang-format on */

static const varve_field dig_fields[] = {
    AIM_FIELDS,
    {VARVE_FIELD(aim_args, type), TYPE_RANGE, .help = "What is left in the block's place"},
};
static const varve_field place_fields[] = {
    AIM_FIELDS,
    {VARVE_FIELD(aim_args, type), TYPE_RANGE, .initial = TERRAIN_STONE,
     .help = "The type of the new block"},
};

static const varve_table dig_table = {VARVE_TABLE(aim_args, dig_fields)};
static const varve_table place_table = {VARVE_TABLE(aim_args, place_fields)};

static varve_status aim(terrain_state *state, const aim_args *args, bool in_front) {
    varve_ray ray = {args->origin, varve_scale(varve_normalize(args->direction), args->reach)};
    if (args->follow != 0) {
        const varve_mover *mover = varve_mover_find(state->context, args->follow);
        if (mover == NULL) {
            return varve_refuse(state->context, NULL, "%s is not there",
                                varve_name(state->context, args->follow));
        }
        ray.from = varve_add(ray.from, mover->shape.centre);
    }
    terrain_hit hit;
    bool found = terrain_cast(&state->blocks, &ray, 1, &hit);
    VARVE_TRY(state->blocks.status);
    if (!found || (in_front && ivec3_equal(hit.normal, ivec3(0, 0, 0)))) {
        return VARVE_OK;
    }
    varve_ivec3 block = in_front ? ivec3_add(hit.block, hit.normal) : hit.block;
    return ibox_contains(state->blocks.face, block) ? edit(state, ibox_cell(block), args->type)
                                                    : VARVE_OK;
}

static varve_status apply_dig(void *state, const varve_call *call) {
    return aim(state, call->args, false);
}

static varve_status apply_place(void *state, const varve_call *call) {
    return aim(state, call->args, true);
}

/* ---- Entities ------------------------------------------------------------------------------- */

static varve_status write_stamp(terrain_state *state, const terrain_stamp *stamp) {
    terrain_accessor accessor = {.blocks = &state->blocks};
    for (size_t i = 0; i < stamp->count; i++) {
        uint64_t block = stamp->items[i];
        VARVE_TRY(terrain_write(&accessor, terrain_stamp_place(block), (uint16_t)block));
    }
    return stamp->count == 0
               ? VARVE_OK
               : note_edit(state, terrain_stamp_bounds(stamp), TERRAIN_MIXED, stamp->count);
}

static varve_status apply_add_model(void *self, const varve_call *call) {
    terrain_state *state = self;
    const terrain_model_def *def = call->args;
    varve_ivec3 at = terrain_block_of(def->position);
    double lift = def->on_ground ? terrain_surface(&state->blocks, at.x, at.z) : 0;
    terrain_stamp stamp = {0};
    varve_status status =
        terrain_model_place(state->context, def, lift, state->blocks.face, &stamp);
    status = status == VARVE_OK ? write_stamp(state, &stamp) : status;
    varve_list_free(&stamp);
    return status;
}

static varve_status apply_add_viewer(void *state, const varve_call *call) {
    return terrain_viewer_add(state, call->args);
}

static varve_status apply_viewer(void *self, const varve_call *call) {
    terrain_state *state = self;
    const varve_table *table = &terrain_viewer_table;
    terrain_viewer *viewer =
        terrain_viewer_find(state, ((const terrain_viewer_def *)call->args)->id);
    if (viewer == NULL) {
        return varve_refuse(state->context, NULL, "there is no such viewer");
    }
    VARVE_TRY(varve_patch(state->context, table, &viewer->def, call));
    if (varve_given(call, table, "view") && !varve_given(call, table, "radius")) {
        viewer->def.radius = -1;
    }
    return VARVE_OK;
}

static varve_status apply_add_probe(void *state, const varve_call *call) {
    return terrain_probe_add(state, call->args);
}

typedef struct remove_args {
    varve_id id;
    bool forget;
} remove_args;

static const varve_field remove_fields[] = {
    {VARVE_FIELD(remove_args, id), .required = true, .refers = "terrain.viewer terrain.probe",
     .help = "The viewer or the probe"},
    {VARVE_FORGET(remove_args)},
};

static const varve_table remove_table = {VARVE_TABLE(remove_args, remove_fields)};

static varve_status apply_remove(void *state, const varve_call *call) {
    varve_id id = ((const remove_args *)call->args)->id;
    terrain_viewer *viewer = terrain_viewer_find(state, id);
    if (viewer != NULL) {
        terrain_viewer_remove(state, viewer);
    } else {
        terrain_probe_remove(state, id);
    }
    return VARVE_OK;
}

const varve_command_type terrain_commands[TERRAIN_COMMANDS] = {
    {VARVE_COMMAND("set"), .table = &set_table, .check = check_set, .apply = apply_set,
     .help = "Writes one block"},
    {VARVE_COMMAND("fill"), .table = &fill_table, .check = check_box, .apply = apply_fill,
     .help = "Writes every block of a box that is on the face"},
    {VARVE_COMMAND("dig"), .table = &dig_table, .apply = apply_dig,
     .help = "Takes away the first solid block on a line of sight, if one is within reach"},
    {VARVE_COMMAND("place"), .table = &place_table, .apply = apply_place,
     .help = "Puts a block against the face that a line of sight meets, if one is within reach"},
    {VARVE_COMMAND("save"), .table = &save_table, .apply = apply_save,
     .help = "Packs the edits, and writes them to the world file if there is one to write"},
    {VARVE_COMMAND("bake"), .table = &bake_table, .check = check_bake, .apply = apply_bake,
     .help = "Stores the chunks of a box whole, so that reading them runs no generator"},
    {VARVE_COMMAND("add_model"), .table = &terrain_model_table, .apply = apply_add_model,
     .help = "Stamps a voxel model, as an edit"},
    {VARVE_COMMAND("add_viewer"), .table = &terrain_viewer_table, .apply = apply_add_viewer,
     .help = "Adds a viewer"},
    {VARVE_COMMAND("viewer"), .table = &terrain_viewer_table, .patches = true,
     .apply = apply_viewer, .help = "Moves a viewer, or changes how far it sees"},
    {VARVE_COMMAND("add_probe"), .table = &terrain_probe_table, .apply = apply_add_probe,
     .help = "Adds a probe"},
    {VARVE_COMMAND("remove"), .table = &remove_table, .removes = true, .apply = apply_remove,
     .help = "Removes a viewer, which unloads its chunks, or a probe"},
};
