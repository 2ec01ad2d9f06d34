// A scanline rasteriser with a depth buffer. It runs on the processor, since the machines that open
// reports (remote desktops, virtual machines, headless browsers) often have no WebGL.

/**
 * Some of a mesh's pieces, placed in the world. `colour` overrides the mesh's unless it is -1.
 * @typedef {{mesh: Mesh, from: number, to: number, origin: Vector, axes: Vector[], colour: number,
 *     name: string, item: Item, box: Box}} Thing
 */

/**
 * In its own frame a camera looks along +z, with x to the right and y down.
 * @typedef {{eye: Vector, axes: Vector[], distance: number, azimuth: number}} Camera
 */

const HALF_VIEW = 0.268; // tan(15 degrees), as in exported pictures
const FLAT = 1 << 24;    // a bit of a colour: it gets no ambient occlusion
const MARK_COLOUR = [255, 32, 160];
const X_RAY_COLOUR = [255, 244, 190];
const MOST_X_RAY_PIECES = 50000;
const MARK = 0, X_RAY = -1; // what may be drawn in place of a thing

/**
 * Sutherland-Hodgman: keeps of a polygon what has dot(plane, point) + plane[3] >= 0.
 * @param {Float64Array} points
 * @param {number} count
 * @param {number[]} plane
 * @param {Float64Array} spare
 * @returns {number} The new count of corners
 */
function clip(points, count, plane, spare) {
    const a = plane[0], b = plane[1], c = plane[2], d = plane[3];
    let size = 0, inside = 0;
    for (let i = 0; i < 3 * count; i += 3) {
        inside += a * points[i] + b * points[i + 1] + c * points[i + 2] + d >= 0 ? 1 : 0;
    }
    if (inside === count || inside === 0) {
        return inside;
    }
    for (let i = 0; i < 3 * count; i += 3) {
        const j = (i + 3) % (3 * count);
        const here = a * points[i] + b * points[i + 1] + c * points[i + 2] + d;
        const next = a * points[j] + b * points[j + 1] + c * points[j + 2] + d;
        for (let k = 0; k < 3 && here >= 0; k++) {
            spare[size++] = points[i + k];
        }
        for (let k = 0; k < 3 && here >= 0 !== next >= 0; k++) {
            spare[size++] = points[i + k] + (points[j + k] - points[i + k]) * here / (here - next);
        }
    }
    points.set(spare);
    return size / 3;
}

/** @param {number} colour As 0xRRGGBB @param {number} light From 0 to 1 */
function dim(colour, light) {
    return (colour >> 16) * light << 16 | (colour >> 8 & 255) * light << 8 | (colour & 255) * light;
}

/**
 * 1 for each number in a raster's `things` that belongs to an entity.
 * @param {Thing[]} things
 * @param {string} name
 */
function flagsOf(things, name) {
    return Uint8Array.from([0, ...things.map(thing => Number(thing.name === name))]);
}

class Raster {
    /** @param {number} width @param {number} height @param {number} scale Samples to a CSS pixel */
    constructor(width, height, scale) {
        this.width = width;
        this.height = height;
        this.scale = scale;
        this.focal = height / 2 / HALF_VIEW;
        this.nearness = new Float32Array(width * height); // 1 / z, which is linear across a plane
        this.colours = new Int32Array(width * height);
        this.things = new Int32Array(width * height); // 1 + an index in what was drawn
        this.marks = new Uint8Array(width * height);  // 1 behind something, and 2 in view
        this.xRays = new Uint8Array(width * height);  // 1 where something hidden shows through
        this.points = new Float64Array(3 * 12);
        this.spare = new Float64Array(3 * 12);
        this.colour = this.thing = 0; // being drawn
        /** Of an entity being X-rayed: 1 for each of its things, and where its samples fell. */
        this.sought = {own: new Uint8Array(0), seen: 0, hidden: /** @type {number[]} */ ([])};
        /** @type {Camera} */
        this.camera = {eye: [], axes: [], distance: 1, azimuth: 0};
    }

    /**
     * A direction in the camera's frame.
     * @param {Vector} vector
     */
    turn(vector) {
        return this.camera.axes.map(axis => dot(axis, vector));
    }

    /**
     * x, y and nearness.
     * @param {Vector} point
     */
    project(point) {
        const [x, y, z] = this.turn(advance(point, this.camera.eye, -1));
        return [this.width / 2 + this.focal * x / z, this.height / 2 + this.focal * y / z, 1 / z];
    }

    /**
     * What a sample shows, in the world.
     * @param {number} x
     * @param {number} y
     */
    unproject(x, y) {
        const {eye, axes} = this.camera;
        const ray = advance(advance(axes[2], axes[0], (x + 0.5 - this.width / 2) / this.focal),
                            axes[1], (y + 0.5 - this.height / 2) / this.focal);
        return advance(eye, ray, 1 / this.nearness[y * this.width + x]);
    }

    /**
     * @param {Camera} camera
     * @param {Thing[]} things
     * @param {Thing[]} marks
     * @param {string[]} sought Entities that show through, if most of them is hidden
     * @param {Cut|null} cut
     */
    draw(camera, things, marks, sought, cut) {
        this.camera = camera;
        [this.nearness, this.things, this.marks, this.xRays].forEach(buffer => buffer.fill(0));
        const near = [0, 0, 1, -camera.distance / 1000];
        const plane = cut && [
            ...this.turn(cut.normal).map(value => -value), cut.offset - dot(cut.normal, camera.eye)
        ];
        const lights = [...this.turn(direction(camera.azimuth - 55, 52)), ...this.turn([0, 1, 0])];
        /** @param {Thing} thing @param {number} number */
        const drawAs = (thing, number) => {
            this.thing = number;
            this.drawThing(thing, near, thing.item.kind === 'voxels' ? null : plane, lights);
        };
        things.forEach((thing, i) => drawAs(thing, i + 1));
        marks.forEach(thing => drawAs(thing, MARK));
        for (const name of sought) {
            const own = things.filter(thing => thing.name === name && !isScenery(thing.item));
            if (own.reduce((sum, {from, to}) => sum + to - from, 0) > MOST_X_RAY_PIECES) {
                continue;
            }
            this.sought = {own: flagsOf(things, name), seen: 0, hidden: []};
            own.forEach(thing => drawAs(thing, X_RAY));
            const {seen, hidden} = this.sought;
            for (const at of hidden.length > seen ? hidden : []) {
                this.xRays[at] = 1;
            }
        }
    }

    /**
     * @param {Thing} thing
     * @param {number[]} near
     * @param {number[]|null} plane
     * @param {number[]} lights The sun, then up
     */
    drawThing(thing, near, plane, lights) {
        const {corners, closed, points: local, colours} = thing.mesh, p = this.points;
        const twoSided = thing.item.kind === 'pieces' && thing.item.twoSided;
        const m =
            Float64Array.from([...thing.axes, advance(thing.origin, this.camera.eye, -1)].flatMap(
                vector => this.turn(vector)));
        for (let piece = thing.from; piece < thing.to; piece++) {
            for (let i = 0, at = 3 * corners * piece; i < 3 * corners; i += 3, at += 3) {
                const x = local[at], y = local[at + 1], z = local[at + 2];
                p[i] = m[0] * x + m[3] * y + m[6] * z + m[9];
                p[i + 1] = m[1] * x + m[4] * y + m[7] * z + m[10];
                p[i + 2] = m[2] * x + m[5] * y + m[8] * z + m[11];
            }
            this.colour = thing.colour < 0 ? colours[piece] : thing.colour;
            if (corners < 3) {
                this.drawLine(this.cut(corners, near, plane));
                continue;
            }
            // The cross product of the diagonals, which for a triangle are two of its edges.
            const last = 3 * corners - 3;
            const ux = p[6] - p[0], uy = p[7] - p[1], uz = p[8] - p[2];
            const vx = p[last] - p[3], vy = p[last + 1] - p[4], vz = p[last + 2] - p[5];
            const nx = uy * vz - uz * vy, ny = uz * vx - ux * vz, nz = ux * vy - uy * vx;
            const facing = nx * p[0] + ny * p[1] + nz * p[2];
            if (facing === 0 || (facing > 0 && closed && !plane)) {
                continue;
            }
            const toUnit = (facing > 0 ? -1 : 1) / Math.sqrt(nx * nx + ny * ny + nz * nz);
            const sun = (nx * lights[0] + ny * lights[1] + nz * lights[2]) * toUnit;
            const up = (nx * lights[3] + ny * lights[4] + nz * lights[5]) * toUnit;
            // Through a cut one sees the backs of faces. In one flat tone they read as the solid.
            const inside = facing > 0 && plane !== null && !twoSided;
            this.colour =
                dim(this.colour,
                    inside ? 0.5 : Math.min(0.68 + 0.06 * up + 0.33 * Math.max(sun, 0.2 * sun), 1));
            this.colour |= inside ? FLAT : 0;
            const k = (inside ? 1.0005 : 1) / facing;
            this.fill(this.cut(corners, near, plane), nx * k / this.focal, ny * k / this.focal,
                      nz * k);
        }
    }

    /**
     * Clips `points`, and projects them in place.
     * @param {number} count
     * @param {number[]} near
     * @param {number[]|null} plane
     */
    cut(count, near, plane) {
        const p = this.points;
        count = clip(p, count, near, this.spare);
        count = plane ? clip(p, count, plane, this.spare) : count;
        for (let i = 0; i < 3 * count; i += 3) {
            p[i + 2] = 1 / p[i + 2];
            p[i] = this.width / 2 + this.focal * p[i] * p[i + 2];
            p[i + 1] = this.height / 2 + this.focal * p[i + 1] * p[i + 2];
        }
        return count;
    }

    /**
     * A convex polygon, whose nearness is a x + b y + c from the picture's middle.
     * @param {number} count
     * @param {number} a
     * @param {number} b
     * @param {number} c
     */
    fill(count, a, b, c) {
        const p = this.points;
        let top = Infinity, bottom = -Infinity, nearest = 0;
        for (let i = 0; i < 3 * count; i += 3) {
            top = Math.min(top, p[i + 1]);
            bottom = Math.max(bottom, p[i + 1]);
            nearest = Math.max(nearest, p[i + 2]);
        }
        for (let y = Math.max(Math.ceil(top - 0.5), 0); y < this.height && y + 0.5 < bottom; y++) {
            let left = Infinity, right = -Infinity;
            for (let i = 0, j = 3 * count - 3; i < 3 * count; j = i, i += 3) {
                if (p[i + 1] <= y + 0.5 !== p[j + 1] <= y + 0.5) {
                    const x = p[i] + (p[j] - p[i]) * (y + 0.5 - p[i + 1]) / (p[j + 1] - p[i + 1]);
                    left = Math.min(left, x);
                    right = Math.max(right, x);
                }
            }
            const start = a * (0.5 - this.width / 2) + b * (y + 0.5 - this.height / 2) + c;
            this.span(y, Math.ceil(left - 0.5), Math.ceil(right - 0.5), start, a, nearest * 1.001);
        }
    }

    /**
     * @param {number} y
     * @param {number} from
     * @param {number} to
     * @param {number} start The nearness at x = 0
     * @param {number} slope
     * @param {number} nearest
     */
    span(y, from, to, start, slope, nearest) {
        const {nearness, colours, things, marks, colour, thing, sought} = this;
        const row = y * this.width | 0, end = Math.min(to, this.width) | 0;
        for (let x = Math.min(Math.max(from, 0), this.width) | 0; x < end; x++) {
            const here = Math.min(start + slope * x, nearest), at = row + x;
            if (thing === MARK) {
                marks[at] = Math.max(marks[at], here >= nearness[at] * 0.999 ? 2 : 1);
            } else if (thing === X_RAY) {
                if (sought.own[things[at]]) {
                    sought.seen++;
                } else {
                    sought.hidden.push(at);
                }
            } else if (here > nearness[at]) {
                nearness[at] = here;
                colours[at] = colour;
                things[at] = thing;
            }
        }
    }

    /**
     * A line or a point, as squares that are never too small to see.
     * @param {number} count
     */
    drawLine(count) {
        const p = this.points, end = count > 1 ? 3 : 0,
              side = Math.round((end ? 2 : 3) * this.scale);
        const dx = p[end] - p[0], dy = p[end + 1] - p[1];
        const steps = Math.min(Math.ceil(Math.max(Math.abs(dx), Math.abs(dy), 1)), 4 * this.width);
        for (let i = end ? 0 : steps; i <= steps && count > 0; i++) {
            const t = i / steps, nearness = (p[2] + (p[end + 2] - p[2]) * t) * 1.001;
            const x = Math.round(p[0] + dx * t - side / 2),
                  top = Math.round(p[1] + dy * t - side / 2);
            for (let y = Math.max(top, 0); y < Math.min(top + side, this.height); y++) {
                this.span(y, x, x + side, nearness, 0, nearness);
            }
        }
    }

    /**
     * Adds the sky, ambient occlusion, X-rays and marks. On a plane a sample's nearness is the mean
     * of any two opposite neighbours', so where they are nearer than that it lies in a hollow.
     * @param {ImageData} image
     * @param {number[]} sky
     * @param {Uint8Array} picked 1 for each number in `things` that is to be outlined
     */
    shade(image, sky, picked) {
        const {width, height, nearness, colours, things, marks, xRays, focal} = this;
        const out = new Uint32Array(image.data.buffer),
              short = Math.max(Math.round(1.5 * this.scale), 1), long = 4 * short;
        const toLong = focal / long, toShort = focal / short;
        /** @param {number} at @param {number} reach @param {number} steepness */
        const hollow = (at, reach, steepness) => {
            const depth =
                ((nearness[at - reach] + nearness[at + reach]) / nearness[at] - 2) * steepness;
            return depth > 0.05 ? (depth < 1 ? depth : 6 / (5 + depth)) : 0;
        };
        for (let y = 0, at = 0; y < height; y++) {
            const glow = 0.9 + 0.1 * y / height, inRows = y >= long && y < height - long;
            for (let x = 0; x < width; x++, at++) {
                let r = sky[0] * glow, g = sky[1] * glow, b = sky[2] * glow;
                if (things[at] !== 0) {
                    const shadow =
                        colours[at] < FLAT && inRows && x >= long && x < width - long
                            ? hollow(at, short, toShort) + hollow(at, short * width, toShort) +
                                  hollow(at, long, toLong) + hollow(at, long * width, toLong)
                            : 0;
                    const light = 1 - 0.07 * shadow;
                    const edge =
                        picked[things[at]] === 1 &&
                        !(picked[things[at - short]] & picked[things[at + short]] &
                          picked[things[at - short * width]] & picked[things[at + short * width]]);
                    r = edge ? 255 : (colours[at] >> 16 & 255) * light;
                    g = edge ? 230 : (colours[at] >> 8 & 255) * light;
                    b = edge ? 0 : (colours[at] & 255) * light;
                }
                if (xRays[at] !== 0) {
                    r += (X_RAY_COLOUR[0] - r) * 0.55;
                    g += (X_RAY_COLOUR[1] - g) * 0.55;
                    b += (X_RAY_COLOUR[2] - b) * 0.55;
                }
                if (marks[at] !== 0) {
                    const share = marks[at] === 2 ? 0.6 : 0.25;
                    r += (MARK_COLOUR[0] - r) * share;
                    g += (MARK_COLOUR[1] - g) * share;
                    b += (MARK_COLOUR[2] - b) * share;
                }
                out[at] = 255 << 24 | b << 16 | g << 8 | r;
            }
        }
    }
}
