// The page's bulk data, and the series of numbers that are kept in it.

let pack = new ArrayBuffer(0);

async function inflatePack() {
    const segments = [...document.querySelectorAll('script[type="application/zlib"]')];
    const blobs = await Promise.all(segments.map(segment => {
        const text = atob(segment.textContent || ''), bytes = new Uint8Array(text.length);
        for (let i = 0; i < text.length; i++) {
            bytes[i] = text.charCodeAt(i);
        }
        segment.remove();
        const stream = /** @type {ReadableStream} */ (new Response(bytes).body);
        return new Response(stream.pipeThrough(new DecompressionStream('deflate'))).arrayBuffer();
    }));
    const whole = new Uint8Array(blobs.reduce((size, blob) => size + blob.byteLength, 0));
    blobs.reduce((at, blob) => (whole.set(new Uint8Array(blob), at), at + blob.byteLength), 0);
    pack = whole.buffer;
}

/**
 * @template T
 * @param {{new(buffer: ArrayBuffer, offset: number, length: number): T, BYTES_PER_ELEMENT: number}}
 *     Type
 * @param {Bytes} bytes
 */
function unpack(Type, bytes) {
    return new Type(pack, bytes[0], bytes[1] / Type.BYTES_PER_ELEMENT);
}

/** @param {Bytes} bytes */
function unpackJson(bytes) {
    return JSON.parse(new TextDecoder().decode(unpack(Uint8Array, bytes)));
}

/** A value by frame. If it is exact, each sample holds until the next. */
class Series {
    /** @param {SeriesData} data */
    constructor(data) {
        let frame = 0;
        this.frames = unpack(Int32Array, data.gaps).map(gap => frame += gap);
        this.values = unpack(Float64Array, data.values);
        this.exact = data.exact;
        this.last = data.last;
        this.least = Infinity;
        this.most = -Infinity;
        for (const value of this.values.filter(Number.isFinite)) {
            this.least = Math.min(this.least, value);
            this.most = Math.max(this.most, value);
        }
    }

    /**
     * The last sample up to a frame, or -1.
     * @param {number} frame
     */
    indexAt(frame) {
        return frame > this.last ? -1
                                 : firstIndex(this.frames.length, i => this.frames[i] > frame) - 1;
    }

    /** @param {number} frame */
    at(frame) {
        return this.values[this.indexAt(frame)] ?? NaN;
    }

    /**
     * The value as text, which says so if it is another frame's.
     * @param {number} frame
     */
    read(frame, digits = 7, title = (/** @type {number} */ at) => `frame ${at}`) {
        const from = this.frames[this.indexAt(frame)] ?? frame;
        return spell(this.at(frame), digits) +
               (this.exact || from === frame ? '' : ` (${title(from)})`);
    }
}
