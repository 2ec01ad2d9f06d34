// What the C code hands to the page's script. JSON has no NaN or infinity, so those are null.

type Vector = number[]; // x, y, z
type Box = number[];    // the low corner, then the high one
type Bytes = number[];  // an offset in the pack, and a size

interface SeriesData {
    gaps: Bytes;   // int32: the frames from each sample to the next
    values: Bytes; // float64
    exact: boolean;
    last: number;
}

interface Metric {
    name: string;
    unit: string;
    help: string;
    counter: boolean;
    differs: number|null; // the first frame in which two runs do
    lines: (SeriesData|null)[];
}

interface Failure {
    frame: number;
    subject: string;
    test: string;
    min: number|null;
    max: number|null;
}

interface Table {
    name: string;
    side: number;
    commands: boolean;
    total: number;
    columns: string[];
    counts: SeriesData;
    rows: Bytes; // JSON: a list of cells for each
}

interface RunsPart {
    kind: 'runs';
    id: number;
    rate: number;
    last: number;
    start: number;
    plot?: string;
    parting?: number;
    labels: string[];
    ends: number[]; // each run's last frame
    failures: Failure[];
    metrics: Metric[];
    tables: Table[];
    scene?: Bytes; // JSON: a Scene
}

interface AnyItem {
    owner: string;
    array: string;
    subsystem: string;
    part: string;
    box: Box;
    bytes: Bytes;
    count: number; // of shapes or pieces, or of a mark's cells
    names?: string[];
}

interface VoxelItem extends AnyItem {
    kind: 'voxels'; // pairs of bytes: 0 or 1 + an index in the palette, and a length
    sides: Vector;  // in cells, before `step` of them a side were merged
    step: number;
    palette: number[];
    origin: Vector;
    axes: Vector[];
}

interface ShapeItem extends AnyItem {
    kind: 'shapes'; // 17 float64 each: centre, three axes, half edges, radius, colour
}

interface PieceItem extends AnyItem {
    kind: 'pieces'; // float32 corners, from `origin`
    corners: number;
    closed: boolean;
    twoSided: boolean; // sheets, whose backs are no inside
    origin: Vector;
    colours: Bytes; // uint32
    named: Bytes;   // uint32: the first piece of each of `names`
}

type Item = VoxelItem|ShapeItem|PieceItem;

interface State {
    frame: number;
    shown: number[]; // indices of items
    marks: number[];
    focus: Box;
}

interface Scene {
    items: Item[];
    runs: State[][];
    whole: Box;
    angles: number[]; // azimuth, elevation and zoom
    cut?: number;     // the height at which the page starts cut open
    eye?: Vector;
    target?: Vector;
    firstCell?: Vector;
}

interface BenchPart {
    kind: 'bench';
    id: number;
    timers: {name: string, line: SeriesData}[];
    budgets: {kind: string, name: string, stat: string, limit: number, passed: boolean}[];
    comparisons: {name: string, verdict: string}[];
    hitches: {frame: number, phase: string}[];
}

interface HistoryLine {
    name: string;
    unit: string;
    machine: number;
    series: SeriesData; // by commit
    shifts: number[];
}

interface HistoryPart {
    kind: 'history';
    id: number;
    titles: string[]; // of the commits
    lines: Bytes;     // JSON: a list of HistoryLine
}

type Part = RunsPart|BenchPart|HistoryPart;

// Every browser has it, but TypeScript 4 does not know it.
declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
    constructor(format: string);
}
