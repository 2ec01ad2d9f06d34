// Vectors and boxes, as plain lists of numbers.

/**
 * a + b * scale.
 * @param {Vector} a
 * @param {Vector} b
 * @param {number} scale
 */
function advance(a, b, scale) {
    return a.map((value, i) => value + b[i] * scale);
}

/** @param {number[]} a @param {number[]} b @param {number} t */
function lerp(a, b, t) {
    return a.map((value, i) => value + (b[i] - value) * t);
}

/** @param {Vector} a @param {Vector} b */
function dot(a, b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/** @param {Vector} a @param {Vector} b */
function cross(a, b) {
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** @param {Vector} a */
function unit(a) {
    const length = Math.hypot(...a) || 1;
    return a.map(value => value / length);
}

/**
 * The unit vector toward one who stands at these angles, in degrees.
 * @param {number} azimuth
 * @param {number} elevation
 */
function direction(azimuth, elevation) {
    const round = azimuth * Math.PI / 180, up = elevation * Math.PI / 180;
    return [Math.cos(up) * Math.sin(round), Math.sin(up), Math.cos(up) * Math.cos(round)];
}

/** @param {Box} box */
function centreOf(box) {
    return lerp(box.slice(0, 3), box.slice(3), 0.5);
}

/** @param {Box} box */
function sizeOf(box) {
    return Math.hypot(...advance(box.slice(3), box, -1));
}

/** @param {Box} a @param {Box} b */
function union(a, b) {
    return a.map((value, i) => (i < 3 ? Math.min : Math.max)(value, b[i]));
}

/** @param {Box} box @param {number} margin */
function grow(box, margin) {
    return box.map((value, i) => value + (i < 3 ? -margin : margin));
}

/** @param {Float32Array} points */
function boundsOf(points) {
    const box = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
    for (let i = 0; i < points.length; i++) {
        box[i % 3] = Math.min(box[i % 3], points[i]);
        box[3 + i % 3] = Math.max(box[3 + i % 3], points[i]);
    }
    return box;
}
