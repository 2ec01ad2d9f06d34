/* What a scenario may say about rocks, and the rules that span its keys. */
#include "rocks/rocks.h"

static const char *const shapes[] = {"box", "boulder", NULL};
static const char *const patterns[] = {"random", "square", NULL};
static const char *const tools[] = {"hammer", "chisel", NULL};

static const char *const anchors[] = {"lowest", "contact", NULL};

#define DENSITY .unit = "kg/m^3", .initial = 2500, .min = 1, .max = 1e5
#define FOLLOW                                                                                     \
    .refers = VARVE_MOVER_KINDS, .help = "A body or an actor that the point is an offset from"
#define HEALTH .initial = 100, .min = 1e-6, .max = 1e9

static const varve_field formation_fields[] = {
    {VARVE_FIELD(rocks_formation_def, id), .required = true, .declares = "rocks.formation",
     .help = "The formation's name"},
    {VARVE_FIELD(rocks_formation_def, mesh), .asset = VARVE_ASSET_MESH,
     .help = "An OBJ, STL, glTF or GLB file, in place of shape and size"},
    {VARVE_FIELD(rocks_formation_def, shape), .choices = shapes, .initial = ROCKS_UNSAID,
     .help = "A box, which is what a size alone gives, or a boulder made from the seed"},
    {VARVE_FIELD(rocks_formation_def, size), .unit = "m", .min = 1e-3, .max = 1e4,
     .help = "The edges of the shape's bounding box"},
    {VARVE_FIELD(rocks_formation_def, scale), .initial = 1, .min = 1e-6, .max = 1e6,
     .help = "Multiplies the mesh or the shape, and its sites"},
    {VARVE_FIELD(rocks_formation_def, rotation), VARVE_ANGLES,
     .help = "Turns about the fixed x, y and z axes, before it is cut"},
    {VARVE_FIELD(rocks_formation_def, position), VARVE_POSITION,
     .help = "Where the shape's centre, or the mesh's origin, is put"},
    {VARVE_FIELD(rocks_formation_def, on_ground), VARVE_ON_GROUND},
    {VARVE_FIELD(rocks_formation_def, pattern), .choices = patterns,
     .help = "Sites scattered inside the rock, or a grid of them for quarried blocks"},
    {VARVE_FIELD(rocks_formation_def, shards), .initial = 20, .min = 1, .max = ROCKS_MOST_SITES,
     .help = "How many sites the random pattern has"},
    {VARVE_FIELD(rocks_formation_def, grid), .min = 1, .max = 10000,
     .help = "How many rows the square pattern has along each axis of the bounding box"},
    {VARVE_FIELD(rocks_formation_def, jitter), .min = 0, .max = 1,
     .help = "How far each whole row of the square pattern may move, from not at all to half a "
             "row"},
    {VARVE_LIST_FIELD(rocks_formation_def, sites), VARVE_POSITION, .min_count = 1,
     .max_count = ROCKS_MOST_SITES,
     .help = "Sites in the mesh's coordinates, in place of a pattern"},
    {VARVE_FIELD(rocks_formation_def, pieces), .initial_vector = {20, 40, 0}, .min = 0, .max = 1000,
     .help = "The fewest and the most pieces to cut each shard into; [0, 0] for none"},
    {VARVE_FIELD(rocks_formation_def, anchor_depth), .unit = "m", .min = 0, .max = 1e5,
     .help =
         "Shards that come this near to the rock's lowest level, or to a solid, are anchored too"},
    {VARVE_LIST_FIELD(rocks_formation_def, spawns), .refers = "rocks.resource",
     .max_count = ROCKS_MOST_KINDS,
     .help = "The resources to fit inside each shard; those listed first get first choice"},
    {VARVE_FIELD(rocks_formation_def, spawn_spacing), .unit = "m", .initial = 0.25, .min = 1e-4,
     .max = 1e4, .help = "The distance between the points at which resources are tried"},
    {VARVE_FIELD(rocks_formation_def, health), HEALTH, .help = "The damage that bursts a shard"},
    {VARVE_FIELD(rocks_formation_def, tool), .choices = tools, .initial = ROCKS_UNSAID,
     .help = "The only tool that damages it; by default either does"},
    {VARVE_FIELD(rocks_formation_def, node), VARVE_NODE},
    {VARVE_FIELD(rocks_formation_def, looks),
     .help = "Whether shards and pieces get UVs, normals and materials, as arrays"},
    {VARVE_FIELD(rocks_formation_def, mesh_parts),
     .help = "Whether the mesh array has a part for each shard, as it has with rubble"},
    {VARVE_FIELD(rocks_formation_def, anchor), .choices = anchors,
     .help = "Anchors the shards at the rock's lowest level, or those that touch another solid"},
    {VARVE_FIELD(rocks_formation_def, strength), .unit = "Pa", .min = 1e-3, .max = 1e15,
     .help = "The tension or shear that breaks a link; by default none does"},
    {VARVE_FIELD(rocks_formation_def, density), DENSITY, .help = "For its weight and its bodies"},
    {VARVE_FIELD(rocks_formation_def, rubble),
     .help = "Whether a group that detaches becomes a rigid body; needs the rigid solver"},
    {VARVE_FIELD(rocks_formation_def, friction), .initial = 0.6, .min = 0, .max = 10,
     .help = "The coefficient of friction of its rubble and debris"},
    {VARVE_FIELD(rocks_formation_def, breaking_speed), .unit = "m/s", .initial = 3, .min = 0.1,
     .max = 1e6,
     .help =
         "A landing this fast starts to break rubble's links, and one twice as fast breaks all"},
    {VARVE_FIELD(rocks_formation_def, debris), .unit = "s", .min = 0, .max = 3600,
     .help = "How long a burst shard's pieces last as bodies; needs the rigid solver"},
    {VARVE_FIELD(rocks_formation_def, hulls), .min = 1, .max = ROCKS_MOST_HULLS,
     .help = "The most convex hulls to fit to a shard; by default 6 with rubble, and none without"},
};

static double count_sites(const rocks_formation_def *def) {
    if (def->sites.count > 0) {
        return (double)def->sites.count;
    }
    return def->pattern == ROCKS_SQUARE ? (double)def->grid.x * def->grid.y * def->grid.z
                                        : def->shards;
}

static bool check_cutting(const rocks_formation_def *def, varve_complaint *complaint) {
    bool square = def->pattern == ROCKS_SQUARE;
    if (def->sites.count > 0 && (square || def->grid.x > 0)) {
        return varve_complain(complaint, &def->sites, "give sites or a square pattern, not both");
    }
    if (square && def->grid.x == 0) {
        return varve_complain(complaint, &def->pattern, "the square pattern needs a grid");
    }
    double sites = count_sites(def);
    if (sites > ROCKS_MOST_SITES) {
        return varve_complain(complaint, &def->grid, "this grid has %.0f sites; the limit is %d",
                              sites, ROCKS_MOST_SITES);
    }
    if (def->pieces.x > def->pieces.y || (def->pieces.x == 0 && def->pieces.y > 0)) {
        return varve_complain(complaint, &def->pieces,
                              "pieces is the fewest, from 1, and then the most; or [0, 0]");
    }
    if (sites * def->pieces.y > ROCKS_MOST_PIECES) {
        return varve_complain(complaint, &def->pieces,
                              "%.0f shards of up to %d pieces pass the limit of %d pieces", sites,
                              def->pieces.y, ROCKS_MOST_PIECES);
    }
    return true;
}

static bool check_formation(const void *record, varve_complaint *complaint) {
    const rocks_formation_def *def = record;
    if (def->mesh && (def->shape != ROCKS_UNSAID || def->size.x > 0)) {
        return varve_complain(complaint, &def->mesh,
                              "give a mesh, or a shape and a size, not both; scale sizes a mesh");
    }
    if (def->node && !def->mesh) {
        return varve_complain(complaint, &def->node, "a node is part of a mesh; give the mesh");
    }
    if (!def->mesh && def->size.x == 0) {
        return varve_complain(complaint, NULL, "a formation needs a mesh, or a shape's size");
    }
    if (def->mesh && def->mesh->triangle_count > ROCKS_MOST_TRIANGLES) {
        return varve_complain(complaint, &def->mesh, "the mesh has %zu triangles; the limit is %d",
                              def->mesh->triangle_count, ROCKS_MOST_TRIANGLES);
    }
    return check_cutting(def, complaint);
}

const varve_table rocks_formation_table = {VARVE_TABLE(rocks_formation_def, formation_fields),
                                           .check = check_formation};

static const varve_field resource_fields[] = {
    {VARVE_FIELD(rocks_resource_def, id), .required = true, .declares = "rocks.resource",
     .help = "The name of this kind of resource"},
    {VARVE_FIELD(rocks_resource_def, size), .required = true, .unit = "m", .min = 1e-4, .max = 1e4,
     .help = "The edges of its box"},
    {VARVE_LIST_FIELD(rocks_resource_def, yields), .refers = "rocks.resource", .max_count = 256,
     .help = "The smaller resources that it breaks into, one for each entry"},
    {VARVE_FIELD(rocks_resource_def, health), HEALTH, .help = "The damage that breaks it"},
    {VARVE_FIELD(rocks_resource_def, tool), .choices = tools, .initial = ROCKS_UNSAID,
     .help = "The only tool that damages it; by default either does"},
    {VARVE_FIELD(rocks_resource_def, falls),
     .help = "Whether it is a body once revealed; needs the rigid solver"},
    {VARVE_FIELD(rocks_resource_def, density), DENSITY, .help = "For its body"},
};

static const varve_table resource_table = {VARVE_TABLE(rocks_resource_def, resource_fields)};

static const varve_field params_fields[] = {
    {VARVE_LIST_FIELD(rocks_params, formations), .table = &rocks_formation_table,
     .max_count = ROCKS_MOST_FORMATIONS, .help = "Rocks to cut into shards"},
    {VARVE_LIST_FIELD(rocks_params, resources), .table = &resource_table, .max_count = 256,
     .help = "The kinds of thing that shards reveal"},
    {VARVE_FIELD(rocks_params, max_debris), .initial = 512, .min = 0, .max = 100000,
     .help = "The most pieces that are bodies at once; more are not made"},
    {VARVE_FIELD(rocks_params, max_falling), .initial = 1024, .min = 0, .max = 100000,
     .help = "The most resources that are bodies at once; more stay where they appear"},
};

uint32_t rocks_kind_of(const rocks_params *params, varve_id resource) {
    uint32_t kind = 0;
    while (kind < params->resources.count && params->resources.items[kind].id != resource) {
        kind++;
    }
    return kind;
}

static double volume_of(const rocks_resource_def *resource) {
    return resource->size.x * resource->size.y * resource->size.z;
}

/* This also rules out a resource that would, in the end, yield itself. */
static bool check_yields(const void *record, varve_complaint *complaint) {
    const rocks_params *params = record;
    const rocks_resource_def *resources = params->resources.items;
    for (size_t i = 0; i < params->resources.count; i++) {
        for (size_t k = 0; k < resources[i].yields.count; k++) {
            uint32_t kind = rocks_kind_of(params, resources[i].yields.items[k]);
            if (kind < params->resources.count &&
                volume_of(&resources[kind]) >= volume_of(&resources[i])) {
                return varve_complain(complaint, &resources[i].yields.items[k],
                                      "a resource yields only ones that are smaller than itself");
            }
        }
    }
    return true;
}

const varve_table rocks_params_table = {VARVE_TABLE(rocks_params, params_fields),
                                        .check = check_yields};

static const varve_field hit_fields[] = {
    {VARVE_FIELD(rocks_hit_args, origin), VARVE_POSITION, .initial = 2 * VARVE_WORLD_EXTENT,
     .help = "Where the ray starts; needed unless it follows something"},
    {VARVE_FIELD(rocks_hit_args, direction), .required = true, VARVE_DIRECTION,
     .help = "Which way it goes"},
    {VARVE_FIELD(rocks_hit_args, damage), .required = true, .min = 0, .max = 1e9,
     .help = "Adds to the damage of what it strikes"},
    {VARVE_FIELD(rocks_hit_args, tool), .choices = tools, .help = "What the blow is struck with"},
    {VARVE_FIELD(rocks_hit_args, range), .unit = "m", .initial = 1e8, .min = 0, .max = 1e8,
     .help = "How far the blow reaches"},
    {VARVE_FIELD(rocks_hit_args, follow), FOLLOW},
    {VARVE_FIELD(rocks_hit_args, on_ground), VARVE_ON_GROUND},
};

static bool check_hit(const void *record, varve_complaint *complaint) {
    const rocks_hit_args *hit = record;
    return hit->follow || hit->origin.x <= VARVE_WORLD_EXTENT ||
           varve_complain(complaint, NULL, "the key \"origin\" is missing, and so is \"follow\"");
}

const varve_table rocks_hit_table = {VARVE_TABLE(rocks_hit_args, hit_fields), .check = check_hit};

static const varve_field collect_fields[] = {
    {VARVE_FIELD(rocks_collect_args, position), VARVE_POSITION, .help = "Where to collect"},
    {VARVE_FIELD(rocks_collect_args, radius), .required = true, .unit = "m", .min = 0, .max = 1e8,
     .help = "Resources whose centres are this near are taken"},
    {VARVE_FIELD(rocks_collect_args, resource), .refers = "rocks.resource",
     .help = "The only kind to take; by default all are"},
    {VARVE_FIELD(rocks_collect_args, follow), FOLLOW},
    {VARVE_FIELD(rocks_collect_args, on_ground), VARVE_ON_GROUND},
};

const varve_table rocks_collect_table = {VARVE_TABLE(rocks_collect_args, collect_fields)};

static const varve_field blast_fields[] = {
    {VARVE_FIELD(rocks_blast_args, position), VARVE_POSITION, .help = "Its centre"},
    {VARVE_FIELD(rocks_blast_args, radius), .required = true, .unit = "m", .min = 1e-6, .max = 1e6,
     .help = "Shards whose centres are this near are damaged"},
    {VARVE_FIELD(rocks_blast_args, damage), .required = true, .min = 0, .max = 1e9,
     .help = "At the centre; it falls in a straight line to none at the radius"},
    {VARVE_FIELD(rocks_blast_args, speed), .unit = "m/s", .initial = 10, .min = 0, .max = 1000,
     .help = "How fast it throws what is at the centre; half as fast at the radius"},
    {VARVE_FIELD(rocks_blast_args, follow), FOLLOW},
    {VARVE_FIELD(rocks_blast_args, on_ground), VARVE_ON_GROUND},
};

const varve_table rocks_blast_table = {VARVE_TABLE(rocks_blast_args, blast_fields)};

static const varve_field remove_fields[] = {
    {VARVE_FIELD(rocks_remove_args, id), .required = true, .refers = "rocks.formation",
     .help = "The formation to take away"},
    {VARVE_FORGET(rocks_remove_args)},
};

const varve_table rocks_remove_table = {VARVE_TABLE(rocks_remove_args, remove_fields)};
