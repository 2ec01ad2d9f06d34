/* The broad phase over the surfaces: a fine map of clearances, which lets most drops skip the cast,
 * and coarse bins of segments for the rest. */
#include "blood/surfaces.h"
#include "platform/bits.h"
#include "platform/compiler.h"

#include <assert.h>
#include <string.h>

#define MOST_CELLS 0x1p18
#define MOST_CELLS_ACROSS 4096.0
#define MOST_CELLS_CROSSED 4e6
#define SMALLEST_CELL (1.0 / 32)

/* Well beyond a segment's zone and any rounding. */
#define MARGIN (10 * BLOOD_SKIN)

/* Empty cells lie all round, so that points outside the grid fall in empty ones. */
enum { CELLS_PER_BIN = 5, BORDER_CELLS = 3 * CELLS_PER_BIN };
enum { FEW_SEGMENTS = 16, GROUP = 4 };

/* So a new segment changes only the cells that are this near. */
enum { MOST_CLEARANCE = 32 };

/* A bin also lists the segments within this many bins of it, so that a short move needs one bin. */
#define HALO 0.375

/* Conservative scan conversion: the cells that a line passes near, row by row. */
typedef struct scan {
    const blood_lattice *lattice;
    varve_vec2 from, along;
    double margin;
    int32_t row, last_row;
} scan;

static scan scan_line(const blood_lattice *lattice, blood_line line, double halo) {
    varve_vec2 from = blood_lattice_place(lattice, line.from);
    varve_vec2 to = blood_lattice_place(lattice, line.to);
    double margin =
        halo + MARGIN * lattice->per_metre + 1e-12 * (blood_max_norm(from) + blood_max_norm(to));
    return (scan){
        .lattice = lattice,
        .from = from,
        .along = blood_sub(to, from),
        .margin = margin,
        .row = blood_lattice_index(varve_min(from.y, to.y) - margin, lattice->rows),
        .last_row = blood_lattice_index(varve_max(from.y, to.y) + margin, lattice->rows),
    };
}

/* The next row's cells, from `first` up to but excluding `end`. */
static bool scan_row(scan *s, int32_t *first, int32_t *end) {
    if (s->row > s->last_row) {
        return false;
    }
    double enter = 0;
    double leave = 1;
    if (fabs(s->along.y) > s->margin) {
        enter = varve_clamp((s->row - s->margin - s->from.y) / s->along.y, 0, 1);
        leave = varve_clamp((s->row + 1 + s->margin - s->from.y) / s->along.y, 0, 1);
    }
    double a = s->from.x + s->along.x * enter;
    double b = s->from.x + s->along.x * leave;
    int32_t columns = s->lattice->columns;
    *first = s->row * columns + blood_lattice_index(varve_min(a, b) - s->margin, columns);
    *end = s->row * columns + blood_lattice_index(varve_max(a, b) + s->margin, columns) + 1;
    s->row++;
    return true;
}

/* ---- Building -------------------------------------------------------------------------------- */

static void lay_out(blood_grid *grid, const blood_line *lines, size_t count, bool roomy) {
    blood_box box = count > 0 ? blood_no_box() : (blood_box){{0, 0}, {0, 0}};
    double length = 0;
    for (size_t i = 0; i < count; i++) {
        box = blood_box_with(blood_box_with(box, lines[i].from), lines[i].to);
        length += blood_max_norm(blood_sub(lines[i].to, lines[i].from));
    }
    varve_vec2 spare = blood_scale(blood_sub(box.high, box.low), roomy ? 0.25 : 0);
    box = grid->room = (blood_box){blood_sub(box.low, spare), blood_add(box.high, spare)};
    varve_vec2 size = blood_sub(box.high, box.low);
    double cell = varve_max(SMALLEST_CELL, sqrt(size.x * size.y / MOST_CELLS));
    cell = varve_max(cell, blood_max_norm(size) / MOST_CELLS_ACROSS);
    cell = varve_max(cell, length / MOST_CELLS_CROSSED);
    grid->fine = (blood_lattice){
        .origin = blood_advance(box.low, (varve_vec2){cell, cell}, -0.5 - BORDER_CELLS),
        .per_metre = 1 / cell,
        .columns = (int32_t)(size.x / cell) + 2 * BORDER_CELLS + 2,
        .rows = (int32_t)(size.y / cell) + 2 * BORDER_CELLS + 2,
    };
    grid->coarse = (blood_lattice){
        .origin = grid->fine.origin,
        .per_metre = grid->fine.per_metre / CELLS_PER_BIN,
        .columns = grid->fine.columns / CELLS_PER_BIN + 1,
        .rows = grid->fine.rows / CELLS_PER_BIN + 1,
    };
}

static int least(int a, int b) {
    return a < b ? a : b;
}

/* One of the two passes of the chessboard distance transform (Rosenfeld and Pfaltz 1966): each cell
 * looks at the one before it, and at the three next to it in the row before. `step` is 1 or -1. */
static void spread_clearance(uint8_t *corner, ptrdiff_t step, ptrdiff_t stride, ptrdiff_t columns,
                             ptrdiff_t rows) {
    for (ptrdiff_t row = 0; row < rows; row++) {
        uint8_t *line = corner + step * row * stride;
        int before = UINT8_MAX;
        for (ptrdiff_t column = 0; column < columns; column++) {
            uint8_t *cell = line + step * column;
            if (row > 0) {
                const uint8_t *above = cell - step * stride;
                before = least(before, *above);
                before = least(before, above[column > 0 ? -step : 0]);
                before = least(before, above[column + 1 < columns ? step : 0]);
            }
            before = least(*cell, before + 1);
            *cell = (uint8_t)before;
        }
    }
}

/* Within a window of cells, which includes `high`. Returns how many it has. */
static size_t spread_within(blood_grid *grid, varve_ivec2 low, varve_ivec2 high) {
    ptrdiff_t stride = grid->fine.columns, columns = high.x - low.x + 1, rows = high.y - low.y + 1;
    spread_clearance(grid->clearance + low.y * stride + low.x, 1, stride, columns, rows);
    spread_clearance(grid->clearance + high.y * stride + high.x, -1, stride, columns, rows);
    return (size_t)(columns * rows);
}

static void mark_cells(blood_grid *grid, blood_line line) {
    scan s = scan_line(&grid->fine, line, 0);
    for (int32_t first, end; scan_row(&s, &first, &end);) {
        memset(grid->clearance + first, 0, (size_t)(end - first));
    }
}

static varve_status map_clearance(blood_grid *grid, varve_memory *memory, const blood_line *lines,
                                  size_t count) {
    size_t cells = blood_lattice_size(&grid->fine);
    /* A gather reads four bytes for each one that it wants. */
    grid->clearance = varve_alloc(memory, cells + 3, 1);
    if (!grid->clearance) {
        return VARVE_NO_MEMORY;
    }
    memset(grid->clearance, MOST_CLEARANCE, cells);
    for (size_t i = 0; i < count; i++) {
        mark_cells(grid, lines[i]);
    }
    spread_within(grid, (varve_ivec2){0, 0},
                  (varve_ivec2){grid->fine.columns - 1, grid->fine.rows - 1});
    return VARVE_OK;
}

/* Counting sort by bin. It counts each bin's segments while there is nowhere to put them, and then
 * fills it from its end. */
static void sort_into_bins(blood_grid *grid, const blood_line *lines, size_t count) {
    for (size_t i = 0; i < count; i++) {
        scan s = scan_line(&grid->coarse, lines[i], HALO);
        for (int32_t bin, end; scan_row(&s, &bin, &end);) {
            for (; bin < end; bin++) {
                if (grid->bin_segments) {
                    grid->bin_segments[--grid->bin_starts[bin]] = (uint32_t)i;
                } else {
                    grid->bin_starts[bin]++;
                }
            }
        }
    }
}

varve_status blood_grid_build(blood_grid *grid, varve_memory *memory, const blood_line *lines,
                              size_t count, bool roomy) {
    varve_free(grid->clearance);
    varve_free(grid->bin_starts);
    varve_free(grid->bin_segments);
    varve_free(grid->bin_chains);
    varve_list_free(&grid->links);
    *grid = (blood_grid){0};
    lay_out(grid, lines, count, roomy);
    VARVE_TRY(map_clearance(grid, memory, lines, count));

    size_t bins = blood_lattice_size(&grid->coarse);
    grid->bin_starts = varve_alloc(memory, bins + 1, sizeof(uint32_t));
    if (!grid->bin_starts) {
        return VARVE_NO_MEMORY;
    }
    sort_into_bins(grid, lines, count);
    for (size_t bin = 1; bin <= bins; bin++) {
        grid->bin_starts[bin] += grid->bin_starts[bin - 1];
    }
    /* Segments are tried in whole groups, which may run past the last bin. */
    grid->bin_segments = varve_alloc(memory, grid->bin_starts[bins] + GROUP, sizeof(uint32_t));
    if (!grid->bin_segments) {
        return VARVE_NO_MEMORY;
    }
    sort_into_bins(grid, lines, count);
    assert(grid->bin_starts[0] == 0); /* both passes met the same bins */
    return VARVE_OK;
}

/* ---- Editing --------------------------------------------------------------------------------- */

static varve_status chain(blood_grid *grid, varve_memory *memory, blood_line line,
                          uint32_t segment) {
    if (grid->bin_chains == NULL) {
        grid->bin_chains = varve_alloc(memory, blood_lattice_size(&grid->coarse), sizeof(uint32_t));
        if (grid->bin_chains == NULL || !VARVE_RESIZE(memory, &grid->links, 1)) {
            return VARVE_NO_MEMORY;
        }
    }
    scan s = scan_line(&grid->coarse, line, 0);
    for (int32_t bin, end; scan_row(&s, &bin, &end);) {
        for (; bin < end; bin++) {
            if (!VARVE_PUSH(memory, &grid->links, (blood_link){segment, grid->bin_chains[bin]})) {
                return VARVE_NO_MEMORY;
            }
            grid->bin_chains[bin] = (uint32_t)grid->links.count - 1;
        }
    }
    return VARVE_OK;
}

varve_status blood_grid_insert(blood_grid *grid, varve_memory *memory, blood_line line,
                               uint32_t segment, size_t *cells) {
    blood_box box = blood_box_with((blood_box){line.from, line.from}, line.to);
    double reach = (MOST_CLEARANCE + 1) / grid->fine.per_metre;
    varve_vec2 margin = {reach, reach};
    mark_cells(grid, line);
    *cells += spread_within(grid, blood_lattice_cell(&grid->fine, blood_sub(box.low, margin)),
                            blood_lattice_cell(&grid->fine, blood_add(box.high, margin)));
    return chain(grid, memory, line, segment);
}

void blood_grid_unchain(blood_grid *grid, blood_line line, uint32_t segment) {
    scan s = scan_line(&grid->coarse, line, 0);
    for (int32_t bin, end; grid->bin_chains != NULL && scan_row(&s, &bin, &end);) {
        for (; bin < end; bin++) {
            uint32_t *link = &grid->bin_chains[bin];
            while (*link != 0 && grid->links.items[*link].segment != segment) {
                link = &grid->links.items[*link].next;
            }
            *link = grid->links.items[*link].next;
        }
    }
}

/* ---- Casting --------------------------------------------------------------------------------- */

/* False only if blood_cast_segment would find nothing: the move must reach the segment's line, and
 * pass between its ends. */
static inline bool may_meet(const blood_segment *segment, blood_line move) {
    varve_vec2 start = blood_sub(move.from, segment->start);
    varve_vec2 end = blood_sub(move.to, segment->start);
    varve_vec2 tangent = {segment->normal.y, -segment->normal.x};
    double gap = blood_dot(segment->normal, start);
    double end_gap = blood_dot(segment->normal, end);
    double along = blood_dot(tangent, start);
    double end_along = blood_dot(tangent, end);
    double outside = varve_max(segment->low - varve_max(along, end_along),
                               varve_min(along, end_along) - segment->high);
    return ((gap * end_gap <= 0) | (fabs(end_gap) < BLOOD_ZONE)) & (outside <= MARGIN);
}

/* Part of `bin_segments`. The bins of a row are neighbours in it. */
typedef struct listed {
    const uint32_t *first, *stop;
} listed;

static listed listed_in(const blood_grid *grid, int32_t first, int32_t end) {
    return (listed){grid->bin_segments + grid->bin_starts[first],
                    grid->bin_segments + grid->bin_starts[end]};
}

/* Whether a move passes a segment is hard to predict, so that is first found for a whole group
 * without a branch. A segment that is tried twice does no harm. */
static inline void cast_listed(const blood_segment *segments, listed list, blood_line move,
                               blood_contact *contact) {
    for (const uint32_t *next = list.first; next < list.stop; next += GROUP) {
        unsigned passed = 0;
        for (int i = 0; i < GROUP; i++) {
            passed |= (unsigned)may_meet(&segments[next[i]], move) << i;
        }
        passed &= (1U << least((int)(list.stop - next), GROUP)) - 1;
        for (; passed != 0; passed &= passed - 1) {
            blood_cast_segment(segments, next[bits_lowest32(passed)], move, contact);
        }
    }
}

static void cast_long(const blood_surfaces *surfaces, const blood_line *move,
                      blood_contact *contact) {
    if (surfaces->segments.count <= FEW_SEGMENTS) {
        *contact = blood_cast_all(surfaces, *move);
        return;
    }
    scan s = scan_line(&surfaces->grid.coarse, *move, 0);
    for (int32_t first, end; scan_row(&s, &first, &end);) {
        cast_listed(surfaces->segments.items, listed_in(&surfaces->grid, first, end), *move,
                    contact);
    }
}

static void cast_chained(const blood_surfaces *surfaces, blood_line move, blood_contact *contact) {
    const blood_grid *grid = &surfaces->grid;
    scan s = scan_line(&grid->coarse, move, 0);
    for (int32_t bin, end; scan_row(&s, &bin, &end);) {
        for (; bin < end; bin++) {
            for (uint32_t at = grid->bin_chains[bin]; at != 0; at = grid->links.items[at].next) {
                blood_cast_segment(surfaces->segments.items, grid->links.items[at].segment, move,
                                   contact);
            }
        }
    }
}

void blood_cast_binned(const blood_surfaces *surfaces, const blood_line *moves,
                       blood_contact *contacts, size_t count) {
    assert(count <= BLOOD_BATCH);
    if (surfaces->segments.count == 0) {
        for (size_t i = 0; i < count; i++) {
            contacts[i].t = VARVE_MISS;
        }
        return;
    }
    const blood_lattice *bins = &surfaces->grid.coarse;
    /* Looking up all the bins first lets their cache misses overlap. */
    listed lists[BLOOD_BATCH];
    for (size_t i = 0; i < count; i++) {
        varve_vec2 middle = blood_scale(blood_add(moves[i].from, moves[i].to), 0.5);
        varve_ivec2 cell = blood_lattice_cell(bins, middle);
        int32_t bin = cell.y * bins->columns + cell.x;
        lists[i] = listed_in(&surfaces->grid, bin, bin + 1);
        PREFETCH(lists[i].first);
    }
    for (size_t i = 0; i < count; i++) {
        contacts[i].t = VARVE_MISS;
        if (blood_max_norm(blood_sub(moves[i].to, moves[i].from)) * bins->per_metre <= 2 * HALO) {
            cast_listed(surfaces->segments.items, lists[i], moves[i], &contacts[i]);
        } else {
            cast_long(surfaces, &moves[i], &contacts[i]);
        }
    }
    for (size_t i = 0; surfaces->grid.bin_chains != NULL && i < count; i++) {
        cast_chained(surfaces, moves[i], &contacts[i]);
    }
}
