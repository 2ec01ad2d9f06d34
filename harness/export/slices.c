/* Colours one layer of a grid. */
#include "export/picture.h"
#include "no_memory.h"

enum {
    SMALLEST_SIDE = 256,
    EMPTY_COLOUR = 0xf7f7f7,
    NEGATIVE_COLOUR = 0xb2402b,
    POSITIVE_COLOUR = 0x1f4e8c
};

static uint32_t blend(uint32_t from, uint32_t to, double amount) {
    uint32_t colour = 0;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        double start = from >> shift & 255;
        colour |=
            (uint32_t)varve_clamp(start + ((to >> shift & 255) - start) * amount + 0.5, 0, 255)
            << shift;
    }
    return colour;
}

/* The least that is not zero is still plain to see. */
static uint32_t cell_colour(const varve_array *array, double value, double largest) {
    if (value == 0 || !isfinite(value)) {
        return value == 0 ? EMPTY_COLOUR : 0;
    }
    if (array->palette_count > 0 && array->tint == NULL) {
        return scene_colour(array, (int64_t)varve_clamp(value, -1e18, 1e18));
    }
    return blend(EMPTY_COLOUR, value < 0 ? NEGATIVE_COLOUR : POSITIVE_COLOUR,
                 0.15 + 0.85 * fabs(value) / largest);
}

/* y is up in a cut across x or z. Across y, it is seen from above: x right, and z down. */
static void paint(const varve_array *array, const uint8_t *raw, int axis, size_t columns,
                  size_t rows, export_image *image) {
    size_t size = varve_element_size(array->element);
    double largest = 0;
    for (size_t i = 0; i < columns * rows; i++) {
        double value = fabs(varve_element_value(array->element, raw + i * size));
        largest = isfinite(value) ? varve_max(largest, value) : largest;
    }
    size_t scale = image->width / columns;
    uint8_t *pixel = image->pixels;
    for (size_t y = 0; y < image->height; y++) {
        size_t row = axis == 1 ? y / scale : rows - 1 - y / scale;
        for (size_t column = 0; column < columns; column++) {
            size_t cell = axis == 0 ? column * rows + row : row * columns + column;
            uint32_t colour =
                cell_colour(array, varve_element_value(array->element, raw + cell * size), largest);
            for (size_t i = 0; i < 3 * scale; i++) {
                *pixel++ = (uint8_t)(colour >> (16 - 8 * (i % 3)));
            }
        }
    }
}

varve_status export_slice(varve_memory *memory, const varve_view *view, int axis, size_t cell,
                          export_image *image, varve_error *error) {
    size_t low[3] = {0, 0, 0};
    size_t high[3] = {view->shape[0], view->shape[1], view->shape[2]};
    low[2 - axis] = cell;
    high[2 - axis] = cell + 1;
    size_t columns = view->shape[axis == 0 ? 0 : 2];
    size_t rows = view->shape[axis == 1 ? 0 : 1];
    size_t longer = columns > rows ? columns : rows;
    if (longer > 1000000) {
        return varve_error_set(error, VARVE_BAD_INPUT, "%s.%s is too wide for a PNG", view->owner,
                               view->array->name);
    }
    size_t scale = (SMALLEST_SIDE + longer - 1) / longer;
    *image =
        (export_image){.width = (uint32_t)(columns * scale), .height = (uint32_t)(rows * scale)};
    image->pixels = varve_alloc(memory, (size_t)image->width * image->height, 3);
    uint8_t *raw = varve_alloc(memory, columns * rows, varve_element_size(view->array->element));
    varve_status status = image->pixels != NULL && raw != NULL
                              ? trace_view_read(view, low, high, raw, error)
                              : no_memory(error);
    if (status == VARVE_OK) {
        paint(view->array, raw, axis, columns, rows, image);
    }
    varve_free(raw);
    return status;
}
