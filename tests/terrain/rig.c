/* What the terrain's tests share. */
#include "rig.h"

#include "core/world.h"

#include <stdlib.h>

rig_map rig_read(const varve_run *run, const char *probe) {
    varve_view view = test_view(run, probe, "blocks");
    varve_ivec3 low = terrain_block_of(view.origin);
    varve_ivec3 reach = {(int32_t)view.shape[2] - 1, (int32_t)view.shape[1] - 1,
                         (int32_t)view.shape[0] - 1};
    rig_map map = {{low, terrain_add(low, reach)},
                   malloc(varve_view_elements(&view) * sizeof(uint16_t))};
    assert_non_null(map.blocks);
    assert_true(varve_view_read(&view, NULL, NULL, map.blocks));
    return map;
}

uint16_t *rig_cell(const rig_map *map, varve_ivec3 at) {
    varve_ivec3 size = terrain_box_size(map->box), from = terrain_sub(at, map->box.low);
    return &map->blocks[(from.z * size.y + from.y) * size.x + from.x];
}

uint16_t rig_block(const rig_map *map, varve_ivec3 at) {
    return terrain_box_holds(map->box, at) ? *rig_cell(map, at) : TERRAIN_AIR;
}

void rig_fill(varve_run *run, terrain_box box, int type) {
    test_command(run, "terrain.fill", "{'min': [%d, %d, %d], 'max': [%d, %d, %d], 'type': %d}",
                 box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z, type);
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

varve_ivec3 rig_place(uint64_t *stream, terrain_box box) {
    varve_ivec3 at;
    at.x = rig_random(stream, box.low.x, box.high.x);
    at.y = rig_random(stream, box.low.y, box.high.y);
    at.z = rig_random(stream, box.low.z, box.high.z);
    return at;
}
