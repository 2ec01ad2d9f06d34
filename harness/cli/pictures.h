/* The flags that `export` and `report` share, which choose the arrays and the camera. */
#ifndef HARNESS_CLI_PICTURES_H
#define HARNESS_CLI_PICTURES_H

#include "cli/cli.h"
#include "export/export.h"

/* clang-format off */
#define CLI_PICTURE_OPTIONS                                                                        \
    {"only", "NAME", "Take only this array, entity or subsystem; may be repeated"},                \
    {"hide", "NAME", "Leave out this array, entity or subsystem; may be repeated"},                \
    {"size", "WxH", "A picture's size in pixels (default: 960x540)"},                              \
    {"view", "AZIMUTH,ELEVATION", "Look from these angles in degrees; 0,0 is from +z"},            \
    {"camera", "X,Y,Z", "Look from this point"},                                                   \
    {"look-at", "X,Y,Z", "Look at this point"},                                                    \
    {"cut", "Y", "Leave out what is above this height, such as a roof; \"none\" keeps all"},        \
    {"zoom", "FACTOR", "Magnify the pictures, or below 1 show more (default: 1)"}
/* clang-format on */

varve_status cli_read_picture_flags(const cli_args *args, export_filter *filter, export_lens *lens,
                                    varve_error *error);

/* Refuses a name in the filter that stands for no array in any of the traces. */
varve_status cli_check_filter(const export_filter *filter, trace_reader *const *readers,
                              size_t count, varve_error *error);

/* Both commands take results as well as traces. */
bool cli_looks_like_json(const char *path);

#endif
