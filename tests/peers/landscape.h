/* Varve's side of the benchmark against OpenVDB: a baked landscape, read and written block by block
 * through the accessor that rays and terrain.set use. */
#ifndef PEERS_LANDSCAPE_H
#define PEERS_LANDSCAPE_H

#include <varve/maths.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { LANDSCAPE_WIDTH = 512, LANDSCAPE_HEIGHT = 128 };

typedef struct landscape landscape;

/* From a heightmap, or from the hills generator if that is NULL. Any failure ends the program. */
landscape *landscape_open(const char *heightmap);
void landscape_close(landscape *land);

/* Reads return the sum of the types. A scan goes up each column in turn. */
uint64_t landscape_read(landscape *land, const varve_ivec3 *blocks, size_t count);
uint64_t landscape_scan(landscape *land);

/* Block i gets the type i % 4. Both end by hashing what they changed, as a frame would. */
void landscape_write(landscape *land, const varve_ivec3 *blocks, size_t count);
void landscape_overwrite(landscape *land);

#ifdef __cplusplus
}
#endif

#endif
