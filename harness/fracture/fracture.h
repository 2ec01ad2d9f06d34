/* Writes a world's cut rocks as files for an engine: an OBJ for each shard and piece or one GLB,
 * and a manifest. All of it comes from the arrays that the subsystem publishes. */
#ifndef HARNESS_FRACTURE_H
#define HARNESS_FRACTURE_H

#include "output/file.h"

#include <varve/varve.h>

/* ---- folder.c -------------------------------------------------------------------------------- */

/* Its files replace an earlier run's only once all are whole. */
typedef struct fracture_folder {
    const char *path;
    output_batch files;
} fracture_folder;

#define FRACTURE_MANIFEST "manifest.json"
#define FRACTURE_GLB "shards.glb"
#define FRACTURE_MATERIALS "shard_materials.mtl"

varve_status fracture_open(fracture_folder *folder, const char *name, output_file *output,
                           varve_error *error);

/* Also removes the meshes that an earlier manifest in the folder lists. */
varve_status fracture_commit(fracture_folder *folder, varve_error *error);

/* ---- Meshes ---------------------------------------------------------------------------------- */

/* The shards, the pieces or the hulls, and the one of them that is being written. */
typedef struct fracture_meshes {
    size_t count, triangle_count;
    const double *volumes;
    const varve_vec3 *centres, *vertices;
    const uint32_t *triangles, *owners;
    const uint8_t *cut; /* NULL for hulls */

    /* NULL without looks. The first two are by corner. */
    const varve_vec2 *uvs;
    const varve_vec3 *normals;
    const int32_t *materials;
    size_t material_count;

    size_t index, first, end; /* the one at hand, and its triangles */
} fracture_meshes;

/* A formation's materials are the mesh's own and then these, so that cuts come after surface. */
enum { FRACTURE_PLAIN, FRACTURE_CUT, FRACTURE_HULL, FRACTURE_OWN_MATERIALS };

static inline size_t fracture_slot_of(const fracture_meshes *set, size_t triangle) {
    if (set->materials && set->materials[triangle] >= 0) {
        return (size_t)set->materials[triangle];
    }
    return set->material_count + (!set->cut            ? FRACTURE_HULL
                                  : set->cut[triangle] ? FRACTURE_CUT
                                                       : FRACTURE_PLAIN);
}

/* The lowest material from `least` on that the mesh at hand has, or SIZE_MAX. */
static inline size_t fracture_next_slot(const fracture_meshes *set, size_t least) {
    size_t next = SIZE_MAX;
    for (size_t i = set->first; i < set->end; i++) {
        size_t slot = fracture_slot_of(set, i);
        next = slot >= least && slot < next ? slot : next;
    }
    return next;
}

/* ---- obj.c ----------------------------------------------------------------------------------- */

void fracture_print_obj(FILE *stream, const char *name, const fracture_meshes *set,
                        varve_vec3 origin, const varve_material *materials);
void fracture_print_materials(FILE *stream, const varve_material *materials, size_t count);

/* ---- glb.c ----------------------------------------------------------------------------------- */

typedef struct fracture_vertex {
    float position[3], normal[3], uv[2];
} fracture_vertex;

/* Set `memory`, begin, and in the end destroy `json`. A lack of memory shows when it is written. */
typedef struct fracture_glb {
    varve_memory *memory;
    varve_value *json;
    VARVE_LIST(uint8_t) binary;
    VARVE_LIST(fracture_vertex) vertices; /* of the primitive at hand */
    VARVE_LIST(uint32_t) indices;
} fracture_glb;

/* Whether a file is a GLB that this command wrote. */
bool fracture_glb_is_own(const char *path);

void fracture_glb_begin(fracture_glb *glb);
size_t fracture_glb_material(fracture_glb *glb, const varve_material *material);

/* Adds a node, and puts its index at `key` in `parent`. */
varve_value *fracture_glb_node(fracture_glb *glb, varve_value *parent, const char *key,
                               const char *name, varve_vec3 translation);

/* Gives a node the mesh at hand, measured from `centre`. */
void fracture_glb_mesh(fracture_glb *glb, varve_value *node, const fracture_meshes *set,
                       varve_vec3 centre, size_t first_material);
varve_status fracture_glb_write(fracture_glb *glb, FILE *stream, varve_error *error);

/* ---- formation.c ----------------------------------------------------------------------------- */

typedef struct fracture_job {
    fracture_folder *folder;
    fracture_glb *glb; /* NULL for OBJ files */
    const varve_world *world;
    const varve_value *resources; /* the world's list of them */
} fracture_job;

/* Writes the meshes of the formation whose keys are `def`, and describes it in `entry`. `mesh` is
 * its file, or NULL. Stops early if the user interrupts. */
varve_status fracture_write_formation(const fracture_job *job, const varve_value *def,
                                      const varve_asset *mesh, varve_value *entry,
                                      varve_error *error);

#endif
