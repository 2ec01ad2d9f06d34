/* test-specimen. Its stamps are absent with the reference kernel, too new with several threads, and
 * otherwise exact, so that tests can show that they change no byte of a trace. */
#include "specimen.h"

#include <stdio.h>

enum { WIDTH = 70, HEIGHT = 37, MOST_DEPTH = 4096, DROPS_A_FRAME = 300, MOST_DROPS = 3000 };
enum { COLUMNS = 5, ROWS = 3 /* of the grid's blocks */ };
enum { BLOCK, TURNED, TILES, KIND, DROPS, SPEED, CRATE, CELL, STEMS, SHAPES };

typedef struct specimen_params {
    int32_t depth, ticks;
} specimen_params;

typedef struct tick_row {
    bool odd;
    int32_t mood;
    int64_t serial;
    varve_id other;
    varve_vec3 point;
} tick_row;

typedef struct specimen {
    varve_context *context;
    const specimen_params *params;
    uint64_t stamp;
    uint64_t block_stamps[MOST_DEPTH / VARVE_BLOCK][ROWS][COLUMNS];
    struct {
        double x, y, speed;
    } drops[MOST_DROPS];
} specimen;

static const varve_field param_fields[] = {
    {VARVE_FIELD(specimen_params, depth), .initial = 40, .min = 1, .max = MOST_DEPTH,
     .help = "The block's cells along z"},
    {VARVE_FIELD(specimen_params, ticks), .initial = 2, .min = 0, .max = 1e5,
     .help = "Events a frame"},
};
static const varve_table param_table = {VARVE_TABLE(specimen_params, param_fields)};

static const char *const moods[] = {"calm", "=1+1", "<b>\"a\",b</b>", NULL};
static const varve_field tick_fields[] = {
    {VARVE_FIELD(tick_row, odd), .help = "Whether the frame is odd"},
    {VARVE_FIELD(tick_row, mood), .choices = moods, .help = "The serial number, modulo 3"},
    {VARVE_FIELD(tick_row, serial), .min = 0, .max = 1e15, .help = "Ticks before this one"},
    {VARVE_FIELD(tick_row, other), .help = "The subsystem itself"},
    {VARVE_FIELD(tick_row, point), VARVE_POSITION, .help = "The frame, its negative and a half"},
};
static const varve_table tick_table = {VARVE_TABLE(tick_row, tick_fields)};
static const varve_event_type events[] = {
    {VARVE_EVENT("tick"), .table = &tick_table, .help = "A tick"}};
static const varve_quantity metrics[] = {
    {VARVE_QUANTITY("square"), .unit = "m2", .help = "The frame, squared"}};

static const uint32_t kind_colours[] = {0x2040e0, 0xe0d020};
static const varve_array arrays[] = {
    [BLOCK] = {VARVE_ARRAY("block", VARVE_U16, VARVE_VOXELS), .unit = "count", .colour = 0x30c030,
               .help = "A block in which a trench grows on even frames"},
    [TURNED] = {VARVE_ARRAY("turned", VARVE_F32, VARVE_GRID), .derived = true,
                .help = "A small grid, turned about y"},
    [TILES] = {VARVE_ARRAY("tiles", VARVE_I16, VARVE_POLYGONS), .colour = 0x808080, .tint = "kind",
               .palette = kind_colours, .palette_count = 2, .help = "Unit squares, a part each"},
    [KIND] = {VARVE_ARRAY("kind", VARVE_U8, VARVE_PLAIN), .help = "Each tile's kind"},
    [DROPS] = {VARVE_ARRAY("drops", VARVE_F64, VARVE_POINTS), .colour = 0xe01010,
               .help = "Points, which grow in number"},
    [SPEED] = {VARVE_ARRAY("speed", VARVE_F64, VARVE_PLAIN), .help = "Each drop's index"},
    [CRATE] = {VARVE_ARRAY("crate", VARVE_I32, VARVE_BOXES), .help = "A box of 1 by 2 by 3"},
    [CELL] = {VARVE_ARRAY("cell", VARVE_I8, VARVE_CELLS), .help = "A sheared unit cube"},
    [STEMS] = {VARVE_ARRAY("stems", VARVE_I64, VARVE_STRANDS), .help = "A line with a bend"},
    [SHAPES] = {VARVE_ARRAY("shapes", VARVE_F64, VARVE_SHAPES), .colour = 0x909090,
                .help = "A floor of two kilometres, a sphere and a capsule"},
};

static varve_status create(varve_context *context, const void *params, void **state) {
    specimen *self = varve_alloc(context->memory, 1, sizeof(*self));
    if (self == NULL) {
        return VARVE_NO_MEMORY;
    }
    self->context = context;
    self->params = params;
    self->stamp = context->stamp;
    for (int i = 0; i < MOST_DROPS; i++) {
        self->drops[i].x = i / 512.0;
        self->drops[i].y = 4 + i % 7 / 8.0;
        self->drops[i].speed = i;
    }
    *state = self;
    return VARVE_OK;
}

static varve_status step(void *state) {
    specimen *self = state;
    int32_t frame = self->context->frame;
    if (frame % 2 == 0 && 4 * frame <= 64) {
        self->stamp = self->context->stamp;
        for (size_t z = 0; z < VARVE_COUNT(self->block_stamps); z++) {
            self->block_stamps[z][2][(4 * frame - 1) / VARVE_BLOCK] = self->stamp;
        }
    }
    for (int32_t i = 0; i < self->params->ticks; i++) {
        int64_t serial = (int64_t)(frame - 1) * self->params->ticks + i;
        const tick_row row = {frame % 2 == 1,
                              (int32_t)(serial % 3),
                              serial,
                              varve_id_of("test-specimen"),
                              {frame, -frame, 0.5}};
        varve_emit(self->context, 0, 0, &row);
    }
    varve_set_metric(self->context, 0, 0, (double)frame * frame);
    return VARVE_OK;
}

static void visit(void *state, varve_visitor *visitor) {
    (void)state;
    (void)visitor;
}

/* Empty from x = 64, and in the trench: from y = 32, up to x = 8 for every two frames. */
static bool read_block(const varve_view *view, const size_t low[], const size_t high[], void *out) {
    const specimen *self = view->source;
    size_t dug = (size_t)self->context->frame / 2 * 8;
    uint16_t *cell = out;
    for (size_t z = low[0]; z < high[0]; z++) {
        for (size_t y = low[1]; y < high[1]; y++) {
            for (size_t x = low[2]; x < high[2]; x++) {
                *cell++ = x >= 64 || (y >= 32 && x < dug) ? 0 : (uint16_t)(1 + x + 100 * y + z);
            }
        }
    }
    return true;
}

static void publish_block(const specimen *self, varve_publisher *publisher) {
    const varve_context *context = self->context;
    bool exact = context->kernel != VARVE_KERNEL_REFERENCE && context->workers == 1;
    varve_publish(publisher, &(varve_view){
                                 .array = &arrays[BLOCK],
                                 .rank = 3,
                                 .shape = {(size_t)self->params->depth, HEIGHT, WIDTH},
                                 .read = read_block,
                                 .source = self,
                                 .origin = {-1, 0, 2},
                                 .spacing = {0.125, 0.0625, 0.03125},
                                 .stamp = exact                  ? self->stamp
                                          : context->workers > 1 ? context->stamp
                                                                 : 0,
                                 .block_stamps = exact ? self->block_stamps[0][0] : NULL,
                             });
}

/* The last tile is missing in frame 3. Tile 2 changes its kind in frame 5; tile 0 moves in 7. */
static void publish_tiles(int32_t frame, varve_publisher *publisher) {
    static const int16_t square[4][3] = {{0, 0, 0}, {0, 0, 1}, {1, 0, 1}, {1, 0, 0}};
    for (int i = 0; i < (frame == 3 ? 4 : 5); i++) {
        uint8_t kind = i == 2 && frame >= 5;
        varve_view view = {.array = &arrays[TILES], .rank = 3, .shape = {1, 4, 3}, .data = square};
        view.origin = varve_v3(i, i == 0 && frame >= 7 ? 0.5 : 0.125, 4);
        snprintf(view.part, sizeof(view.part), "t%d", i);
        varve_publish(publisher, &view);
        view = (varve_view){.array = &arrays[KIND], .rank = 1, .shape = {1}, .data = &kind};
        snprintf(view.part, sizeof(view.part), "t%d", i);
        varve_publish(publisher, &view);
    }
}

static void publish(const void *state, varve_publisher *publisher) {
    static const float turned[2][3][4] = {{{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}},
                                          {{-1, -2, -3, -4}}};
    static const int32_t crate[6] = {0, 0, 0, 1, 2, 3};
    static const int8_t cell[8][3] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {2, 1, 0},
                                      {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {2, 1, 1}};
    static const int64_t stems[3][3] = {{0, 0, 0}, {0, 3, 0}, {4, 3, 0}};
    static const double shapes[3][10] = {{0, -0.5, 0, 0, 0, 0, 1000, 0.5, 1000, 0},
                                         {-2, 0.5, 4, 0, 0, 0, 0, 0, 0, 0.5},
                                         {7, 0.5, 5, 0, 0, 90, 0, 1, 0, 0.5}};
    const specimen *self = state;
    int32_t frame = self->context->frame;
    size_t drops = frame < MOST_DROPS / DROPS_A_FRAME ? (size_t)frame * DROPS_A_FRAME : MOST_DROPS;
    const ptrdiff_t row = sizeof(self->drops[0]);
    const varve_view views[] = {
        {.array = &arrays[TURNED],
         .rank = 3,
         .shape = {2, 3, 4},
         .data = turned,
         .origin = {10, 0, 0},
         .rotation = {0, 90, 0}},
        {.array = &arrays[DROPS],
         .rank = 2,
         .shape = {drops, 2},
         .strides = {row, sizeof(double)},
         .data = self->drops,
         .origin = {0, 0, 3}},
        {.array = &arrays[SPEED],
         .rank = 1,
         .shape = {drops},
         .strides = {row},
         .data = &self->drops[0].speed},
        {.array = &arrays[CRATE], .rank = 2, .shape = {1, 6}, .data = crate, .origin = {1e6, 0, 0}},
        {.array = &arrays[CELL], .rank = 3, .shape = {1, 8, 3}, .data = cell},
        {.array = &arrays[STEMS], .rank = 3, .shape = {1, 3, 3}, .data = stems},
        {.array = &arrays[SHAPES], .rank = 2, .shape = {3, 10}, .data = shapes},
    };
    publish_block(self, publisher);
    publish_tiles(frame, publisher);
    for (size_t i = 0; i < VARVE_COUNT(views); i++) {
        varve_publish(publisher, &views[i]);
    }
}

const varve_subsystem specimen_subsystem = {
    VARVE_SUBSYSTEM("test-specimen"),
    .help = "Something of every kind that a trace holds",
    .stage = VARVE_REACT,
    .behaviour = 7,
    .params = &param_table,
    VARVE_EVENTS(events),
    VARVE_METRICS(metrics),
    VARVE_ARRAYS(arrays),
    .create = create,
    .step = step,
    .visit = visit,
    .publish = publish,
};

VARVE_PLUGIN(specimen_subsystem)
