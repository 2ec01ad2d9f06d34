/* In place of xdmf.c in a build without HDF5. */
#include "export/export.h"

varve_status export_xdmf(export_job *job, varve_error *error) {
    (void)job;
    return varve_error_set(error, VARVE_BAD_INPUT,
                           "this varve was built without HDF5, which XDMF needs");
}
