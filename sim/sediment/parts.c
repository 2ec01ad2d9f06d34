/* Connected-component labelling of a sculpted shape, in two passes over runs: union-find joins
 * those that overlap in neighbouring rows, and then the roots are numbered. */
#include "sediment/parts.h"

#include "containers/union_find.h"
#include "platform/bits.h"

#include <assert.h>

static size_t row_number(const sediment_chunk *chunk, int32_t y, int32_t z) {
    return (size_t)z * (size_t)chunk->count.y + (size_t)y;
}

/* The first x from `x` on whose bit is `value`, or else the row's length. */
static int32_t seek(const uint64_t *row, int32_t x, int32_t length, bool value) {
    for (; x < length; x = (x | 63) + 1) {
        uint64_t bits = (value ? row[x >> 6] : ~row[x >> 6]) >> (x & 63);
        if (bits != 0) {
            return x + bits_lowest64(bits);
        }
    }
    return length;
}

static void join_rows(sediment_parts *parts, size_t first, size_t second) {
    sediment_run *runs = parts->runs.items;
    uint32_t a = parts->first_run[first], b = parts->first_run[second];
    while (a < parts->first_run[first + 1] && b < parts->first_run[second + 1]) {
        if (runs[a].from < runs[b].to && runs[b].from < runs[a].to) {
            union_find_join(parts->labels.items, a, b);
        }
        if (runs[a].to < runs[b].to) {
            a++;
        } else {
            b++;
        }
    }
}

static varve_status add_row(const sediment_chunk *chunk, sediment_parts *parts, int32_t y,
                            int32_t z) {
    const uint64_t *row = chunk->sculpted + sediment_row(chunk, y, z);
    int32_t length = chunk->count.x;
    for (int32_t from = seek(row, 0, length, true); from < length;) {
        int32_t to = seek(row, from, length, false);
        sediment_run run = {(int16_t)from, (int16_t)to};
        if (!VARVE_PUSH(chunk->memory, &parts->labels, (uint32_t)parts->runs.count) ||
            !VARVE_PUSH(chunk->memory, &parts->runs, run)) {
            return VARVE_NO_MEMORY;
        }
        from = seek(row, to, length, true);
    }
    size_t number = row_number(chunk, y, z);
    parts->first_run[number + 1] = (uint32_t)parts->runs.count;
    if (y > 0) {
        join_rows(parts, number - 1, number);
    }
    if (z > 0) {
        join_rows(parts, row_number(chunk, y, z - 1), number);
    }
    return VARVE_OK;
}

static varve_status number_row(const sediment_chunk *chunk, sediment_parts *parts, int32_t y,
                               int32_t z) {
    size_t number = row_number(chunk, y, z);
    for (uint32_t i = parts->first_run[number]; i < parts->first_run[number + 1]; i++) {
        const sediment_run *run = &parts->runs.items[i];
        uint32_t *label = &parts->labels.items[i];
        ibox box = {{run->from, y, z}, {run->to, y + 1, z + 1}};
        if (*label == i) {
            *label = (uint32_t)parts->parts.count;
            if (!VARVE_PUSH(chunk->memory, &parts->parts, (sediment_part){.box = box})) {
                return VARVE_NO_MEMORY;
            }
        } else {
            *label = parts->labels.items[*label]; /* a parent comes before its child */
            sediment_part *part = &parts->parts.items[*label];
            part->box = ibox_union(part->box, box);
        }
    }
    return VARVE_OK;
}

static int downward_side(const varve_axes *axes) {
    double rise[3] = {axes->x.y, axes->y.y, axes->z.y};
    int axis = fabs(rise[0]) > fabs(rise[1]) ? 0 : 1;
    axis = fabs(rise[2]) > fabs(rise[axis]) ? 2 : axis;
    return 2 * axis + (rise[axis] < 0);
}

varve_status sediment_parts_find(const sediment_chunk *chunk, sediment_parts *parts) {
    size_t rows = row_number(chunk, 0, chunk->count.z);
    int32_t height = chunk->count.y;
    parts->down = downward_side(&chunk->axes);
    parts->first_run = varve_alloc(chunk->memory, rows + 1, sizeof *parts->first_run);
    if (!parts->first_run) {
        return VARVE_NO_MEMORY;
    }
    for (int32_t row = 0; row < (int32_t)rows; row++) {
        VARVE_TRY(add_row(chunk, parts, row % height, row / height));
    }
    for (int32_t row = 0; row < (int32_t)rows; row++) {
        VARVE_TRY(number_row(chunk, parts, row % height, row / height));
    }
    return VARVE_OK;
}

void sediment_parts_recount(const sediment_chunk *chunk, sediment_parts *parts) {
    for (size_t i = 0; i < parts->parts.count; i++) {
        parts->parts.items[i].filled = 0;
    }
    for (size_t row = 0; row < row_number(chunk, 0, chunk->count.z); row++) {
        const uint16_t *fill = chunk->fill + row * (size_t)chunk->count.x;
        for (uint32_t i = parts->first_run[row]; i < parts->first_run[row + 1]; i++) {
            sediment_run run = parts->runs.items[i];
            sediment_part *part = &parts->parts.items[parts->labels.items[i]];
            for (int32_t x = run.from; x < run.to; x++) {
                part->filled += fill[x] > 0;
            }
        }
    }
}

sediment_part *sediment_part_at(const sediment_chunk *chunk, const sediment_parts *parts,
                                varve_ivec3 at) {
    const sediment_run *run = &parts->runs.items[parts->first_run[row_number(chunk, at.y, at.z)]];
    while (run->to <= at.x) {
        run++;
    }
    assert(run->from <= at.x);
    return &parts->parts.items[parts->labels.items[run - parts->runs.items]];
}

ibox sediment_part_floor(const sediment_parts *parts, const sediment_part *part) {
    ibox box = part->box;
    int32_t bottom = *ibox_face(&box, parts->down);
    *ibox_face(&box, parts->down ^ 1) = bottom + (parts->down & 1 ? -1 : 1);
    return box;
}
