/* Writes a world's cut rocks as files for an engine: one OBJ for each shard and piece, and a
 * manifest. All of it comes from the arrays that the subsystem publishes. */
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

varve_status fracture_open(fracture_folder *folder, const char *name, output_file *output,
                           varve_error *error);

/* Also removes the meshes that an earlier manifest in the folder lists. */
varve_status fracture_commit(fracture_folder *folder, varve_error *error);

/* ---- formation.c ----------------------------------------------------------------------------- */

/* Writes the meshes of the formation `id`, and describes it in `entry`. `resources` is the world's
 * list of them. Stops early if the user interrupts. */
varve_status fracture_write_formation(fracture_folder *folder, const varve_world *world,
                                      const char *id, const varve_value *resources,
                                      varve_value *entry, varve_error *error);

#endif
