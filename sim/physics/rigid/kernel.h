/* The contact solver's inner loops, which have a form for each instruction set. */
#ifndef PHYSICS_RIGID_KERNEL_H
#define PHYSICS_RIGID_KERNEL_H

#include "physics/rigid/solver.h"

/* Bodies that overlap part no faster than this, in m/s. */
#define RIGID_PARTING_SPEED 1.0F

/* A point of contact resists twisting as a patch would whose radius is this share of its distance
 * from the body's centre. Otherwise a body could spin on a corner for ever. */
#define RIGID_PATCH 0.01F

/* A pass over the solver's batches from `first` up to but excluding `end`. */
typedef void rigid_pass(const rigid_solver *solver, size_t first, size_t end);

typedef struct rigid_kernel {
    size_t lanes, batch_size;
    rigid_pass *prepare;    /* fills and warm-starts the batches; sets `closing` and `slot` */
    rigid_pass *solve;      /* as soft constraints, which push overlaps apart */
    rigid_pass *relax;      /* as rigid ones, which takes the speed of that push away again */
    rigid_pass *last_relax; /* the same, and leaves the solver's `impulses` */
} rigid_kernel;

extern const rigid_kernel rigid_kernel_reference, rigid_kernel_baseline, rigid_kernel_avx2;

#endif
