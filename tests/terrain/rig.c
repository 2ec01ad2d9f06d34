/* What the terrain's tests share. */
#include "rig.h"

#include "core/world.h"

#include <stdlib.h>

rig_map rig_read(const varve_run *run, const char *probe) {
    varve_view view = test_view(run, probe, "blocks");
    varve_ivec3 low = terrain_block_of(view.origin);
    varve_ivec3 size = {(int32_t)view.shape[2], (int32_t)view.shape[1], (int32_t)view.shape[0]};
    rig_map map = {{low, ivec3_add(low, size)},
                   malloc(varve_view_elements(&view) * sizeof(uint16_t))};
    assert_non_null(map.blocks);
    assert_true(varve_view_read(&view, NULL, NULL, map.blocks));
    return map;
}

uint16_t *rig_cell(const rig_map *map, varve_ivec3 at) {
    varve_ivec3 size = ibox_size(map->box), from = ivec3_sub(at, map->box.low);
    return &map->blocks[(from.z * size.y + from.y) * size.x + from.x];
}

uint16_t rig_block(const rig_map *map, varve_ivec3 at) {
    return ibox_contains(map->box, at) ? *rig_cell(map, at) : TERRAIN_AIR;
}

void rig_fill(varve_run *run, ibox box, int type) {
    test_command(run, "terrain.fill", "{'min': [%d, %d, %d], 'max': [%d, %d, %d], 'type': %d}",
                 box.low.x, box.low.y, box.low.z, box.high.x - 1, box.high.y - 1, box.high.z - 1,
                 type);
}

void rig_step(varve_run *run) {
    test_run_to(run, varve_run_frame(run) + 1);
}

/* The terrain steps first. */
terrain_state *rig_state(const varve_run *run) {
    return varve_run_world(run)->instances.items->state;
}

int32_t rig_random(uint64_t *stream, int32_t low, int32_t high) {
    *stream = varve_mix(*stream, 0);
    return low + (int32_t)(*stream % (uint64_t)(high - low + 1));
}

varve_ivec3 rig_place(uint64_t *stream, ibox box) {
    varve_ivec3 at;
    at.x = rig_random(stream, box.low.x, box.high.x - 1);
    at.y = rig_random(stream, box.low.y, box.high.y - 1);
    at.z = rig_random(stream, box.low.z, box.high.z - 1);
    return at;
}
