// Makes faces of voxels and of shapes.

/**
 * Points, lines, triangles or quads, by their count of corners. Faces run anticlockwise from
 * outside.
 * @typedef {{corners: number, closed: boolean, points: Float32Array, colours: Uint32Array}} Mesh
 */

/**
 * What lies past the plane, where dot(normal, point) > offset, is cut away.
 * @typedef {{normal: Vector, offset: number}} Cut
 */

/**
 * The cells, with a margin of empty ones all round. A cell is cut away whole, by its centre, so the
 * cut shows the cells' own faces and colours.
 * @param {VoxelItem} item
 * @param {number[]} sides With the margins
 * @param {Cut|null} cut
 */
function inflateVoxels(item, sides, cut) {
    const [nx, ny, nz] = sides.map(side => side - 2), runs = unpack(Uint8Array, item.bytes);
    const packed = new Uint8Array(nx * ny * nz),
          cells = new Uint8Array(sides[0] * sides[1] * sides[2]);
    for (let i = 0, at = 0; i < runs.length; at += runs[i + 1], i += 2) {
        packed.fill(runs[i], at, at + runs[i + 1]);
    }
    const [dx, dy, dz] = item.axes.map(axis => cut ? dot(axis, cut.normal) * item.step : 0);
    const room = cut ? cut.offset - dot(item.origin, cut.normal) - (dx + dy + dz) / 2 : 0;
    for (let z = 0, from = 0; z < nz; z++) {
        for (let y = 0; y < ny; y++, from += nx) {
            const to = ((z + 1) * sides[1] + y + 1) * sides[0] + 1, left = room - y * dy - z * dz;
            for (let x = 0; x < nx; x++) {
                cells[to + x] = x * dx <= left ? packed[from + x] : 0;
            }
        }
    }
    return cells;
}

/**
 * The faces between solid and empty cells. Like faces in a row are merged into one.
 * @param {VoxelItem} item
 * @param {Cut|null} cut
 * @returns {Mesh}
 */
function meshVoxels(item, cut) {
    const sides = item.sides.map(side => Math.ceil(side / item.step) + 2);
    const cells = inflateVoxels(item, sides, cut), strides = [1, sides[0], sides[0] * sides[1]];
    /** @type {number[]} */
    const points = [];
    /** @type {number[]} */
    const colours = [];
    // Faces across axis `w` are merged along `u`.
    for (const [w, u, v] of [[0, 1, 2], [1, 0, 2], [2, 0, 1]]) {
        const corner = [0, 0, 0], across = strides[w], along = strides[u];
        /**
         * @param {number} c
         * @param {number} b
         * @param {number} from
         * @param {number} to
         * @param {number} face
         */
        const emit = (c, b, from, to, face) => {
            const flipped = face < 0 !== (w === 1);
            for (let i = 0; i < 4; i++) {
                const k = flipped ? 3 - i : i;
                corner[w] = c - 1;
                corner[u] = (k === 1 || k === 2 ? to : from) - 1;
                corner[v] = k >= 2 ? b : b - 1;
                for (let axis = 0; axis < 3; axis++) {
                    points.push(Math.min(corner[axis] * item.step, item.sides[axis]));
                }
            }
            colours.push(item.palette[Math.abs(face) - 1] || 0);
        };
        for (let b = 1; b < sides[v] - 1; b++) {
            for (let c = 1; c < sides[w]; c++) {
                let at = b * strides[v] + c * across + along, open = 0, from = 0;
                for (let a = 1; a < sides[u]; a++, at += along) {
                    const before = cells[at - across], here = cells[at];
                    const face = here === 0 ? before : before === 0 ? -here : 0;
                    if (face !== open) {
                        if (open !== 0) {
                            emit(c, b, from, a, open);
                        }
                        open = face;
                        from = a;
                    }
                }
            }
        }
    }
    return {
        corners: 4,
        closed: true,
        points: Float32Array.from(points),
        colours: Uint32Array.from(colours)
    };
}

/**
 * A rounded box is a sphere cut in eight and moved to the box's corners. Each quarter of an arc has
 * both its ends, so the quads between the quarters are the flat parts.
 * @param {Vector} half
 * @param {number} radius
 * @param {number} steps In a quarter of an arc
 * @returns {Mesh}
 */
function meshShape(half, radius, steps) {
    const rings = 2 * (steps + 1), columns = 4 * (steps + 1);
    /** @param {number} ring @param {number} column */
    const pointAt = (ring, column) => {
        const north = ring > steps ? 1 : 0, quarter = Math.floor(column / (steps + 1)) % 4;
        const toward = direction(90 * (quarter + column % (steps + 1) / steps),
                                 90 * (ring - north) / steps - 90);
        const corner = [
            quarter < 2 ? half[0] : -half[0], north ? half[1] : -half[1],
            quarter % 3 ? -half[2] : half[2]
        ];
        return advance(corner, toward, radius);
    };
    const quads = [
        [3, 2, 1, 0].map(i => pointAt(0, i * (steps + 1))),
        [0, 1, 2, 3].map(i => pointAt(rings - 1, i * (steps + 1)))
    ];
    for (let ring = 0; ring + 1 < rings; ring++) {
        for (let column = 0; column < columns; column++) {
            quads.push([
                pointAt(ring, column), pointAt(ring, column + 1), pointAt(ring + 1, column + 1),
                pointAt(ring + 1, column)
            ]);
        }
    }
    const least = 1e-9 * (Math.hypot(...half) + radius) ** 2;
    const kept = quads.filter(
        ([a, b, c, d]) => Math.hypot(...cross(advance(c, a, -1), advance(d, b, -1))) > least);
    return {
        corners: 4,
        closed: true,
        points: Float32Array.from(kept.flat(2)),
        colours: new Uint32Array(kept.length)
    };
}
