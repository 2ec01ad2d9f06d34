// Commands and events: a timeline with a track for each kind, and a table of those at the cursor.

const FLOOD = 200; // a kind with more rows than this starts out of the table
const MOST_LISTED = 120;

/** @typedef {{frame: number, cells: (string|number)[], track: Track}} Entry */
/**
 * @typedef {{name: string, table: Table, total: number, frames: number[], count: (frame: number) =>
 *     string, entries: Entry[]}} Track
 */

/** @param {Table} table  @returns {Track[]} */
function tracksOf(table) {
    /** @type {(string|number)[][]} */
    const rows = unpackJson(table.rows);
    const counts = new Series(table.counts);
    // Commands share a table, and are told apart by name unless some of them were left out.
    const split = table.commands && rows.length === table.total;
    const names = split ? [...new Set(rows.map(row => String(row[1])))] : [table.name];
    return names.map(name => {
        const own = split ? rows.filter(row => row[1] === name) : rows;
        const frames = own.map(row => Number(row[0]));
        const count = (/** @type {number} */ frame) =>
            rows.length === table.total ? String(firstIndex(frames.length, i => frames[i] > frame) -
                                                 firstIndex(frames.length, i => frames[i] >= frame))
                                        : counts.read(frame);
        /** @type {Track} */
        const track = {
            name,
            table,
            total: split ? own.length : table.total,
            frames: [...new Set(frames)],
            count,
            entries: []
        };
        track.entries = own.map(cells => ({frame: Number(cells[0]), cells, track}));
        return track;
    });
}

/**
 * A row's columns in a line, with point_x, point_y and point_z as one.
 * @param {Entry} entry
 */
function detailsOf({cells, track: {table}}) {
    if (table.commands) {
        return String(cells[3])
            .replace(/^\{|\}$/g, '')
            .replace(/"(\w+)": ?/g, '$1: ')
            .replace(/,(?=\S)/g, ', ');
    }
    /** @type {Map<string, (string|number)[]>} */
    const fields = new Map();
    table.columns.slice(2).forEach((column, i) => {
        const name = column.replace(/_[xyz]$/, '');
        fields.set(name, [...fields.get(name) || [], cells[i + 2] ?? NaN]);
    });
    return [...fields]
        .filter(([, values]) => values[0] !== '')
        .map(([name, values]) => `${name}: ${spellField(values)}`)
        .join(', ');
}

/**
 * A part of a vector that is mere round-off beside the others is shown as 0.
 * @param {(string|number)[]} values
 */
function spellField(values) {
    const length = Math.hypot(...values.map(Number));
    const noise = Number.isFinite(length) ? 1e-12 * length : 0;
    const texts = values.map(
        value => typeof value === 'string' ? value : spell(Math.abs(value) < noise ? 0 : value));
    return texts.length > 1 ? `[${texts.join(', ')}]` : texts[0];
}

class Log {
    /** @param {Cursor} cursor @param {RunsPart} part */
    constructor(cursor, part) {
        this.cursor = cursor;
        this.paired = part.labels.length > 1;
        this.tracks = part.tables.flatMap(tracksOf);
        this.tracks.sort((a, b) => Number(b.table.commands) - Number(a.table.commands) ||
                                   a.name.localeCompare(b.name));
        this.body = html('tbody');
        this.scroller = html('div', {
            class: 'scroller',
            tabindex: 0,
            role: 'region',
            'aria-label': 'Commands and events at the cursor'
        },
                             html('table', {class: 'cards entries'}, this.body));
        const names = [...new Set(this.tracks.map(track => track.name))];
        const timeline =
            html('div', {class: 'timeline'},
                 ...names.flatMap(
                     name => this.makeLane(this.tracks.filter(track => track.name === name))));
        this.element = html('div', {class: 'log'}, html('h3', {}, 'Commands and events'),
                            ...this.tracks.length ? [timeline, this.scroller]
                                                  : [html('p', {class: 'dim'}, 'None.')]);
        /** @type {Entry[]} */
        this.entries = [];
        this.listed = '?';
        this.frame = -1;
        cursor.view.listeners.push(() => {
            timeline.style.setProperty('--at', `${100 * cursor.frame / Math.max(cursor.last, 1)}%`);
            this.update();
        });
    }

    /**
     * `log` in the address lists the kinds that are not as they start.
     * @param {Track} track
     */
    isListed(track) {
        const floods = this.tracks.some(each => each.name === track.name && each.total > FLOOD);
        return this.cursor.view.lists('log', track.name) === (floods && !track.table.commands);
    }

    /**
     * Two runs share a lane, with A above B.
     * @param {Track[]} tracks Of one name
     */
    makeLane(tracks) {
        const {cursor, paired} = this, [first] = tracks;
        const kind = first.table.commands ? 'command' : 'event';
        const key =
            toggle([`var(--${kind})`], first.name, () => cursor.view.flip('log', first.name));
        const paths = tracks.map(({frames, table: {side}}) => {
            const places =
                new Set(frames.map(frame => (1000 * frame / (cursor.last || 1)).toFixed(0)));
            const d = [...places].map(x => `M${x} ${1 + 4 * side}v${paired ? 4 : 8}`).join('');
            const stroke = paired ? lineColour(side) : `var(--${kind})`;
            return svg('path',
                       {d, style: `stroke:${stroke}`, 'vector-effect': 'non-scaling-stroke'});
        });
        const box = {viewBox: '0 0 1000 10', preserveAspectRatio: 'none', 'aria-hidden': true};
        const lane =
            html('div', {class: 'lane', 'data-name': first.name}, svg('svg', box, ...paths));
        const counts = html('span', {class: 'n'});
        lane.onclick = event => {
            const frame = (event.clientX - lane.getBoundingClientRect().left) / lane.clientWidth *
                          cursor.last;
            const away = (/** @type {number} */ each) => Math.abs(each - frame);
            cursor.go(
                tracks.flatMap(track => track.frames).reduce((a, b) => away(b) < away(a) ? b : a));
        };
        cursor.view.listeners.push(() => {
            key.ariaPressed = String(this.isListed(first));
            counts.replaceChildren(...(paired ? [0, 1] : [0])
                                       .map(side => {
                                           const track =
                                               tracks.find(each => each.table.side === side);
                                           return html('span', {class: paired ? `side-${side}` : ''},
                            ...track ? [html('b', {}, track.count(cursor.frame)), ` of ${track.total}`] : ['never']);
                                       }));
        });
        return [key, lane, counts];
    }

    /** The frames in which something that is listed happened. */
    moments() {
        return this.entries.map(entry => entry.frame);
    }

    /** @param {Entry} entry */
    makeRow(entry) {
        const {cells, track: {table}} = entry;
        const name = (this.paired ? 'AB'[table.side] + '\u00a0' : '') +
                     (table.commands ? cells[1] : table.name);
        return html('tr', entry.frame === this.frame ? {'aria-current': true} : {},
                    html('td', {class: 'n'}, this.cursor.link(entry.frame)),
                    html('td', {class: table.commands ? 'command' : 'event'}, name),
                    html('td', {}, String(cells[table.commands ? 2 : 1])),
                    html('td', {class: 'wide dim'}, detailsOf(entry)));
    }

    update() {
        const listed = this.cursor.view.get('log');
        if (listed === this.listed && this.frame === this.cursor.frame) {
            return;
        }
        if (listed !== this.listed) {
            this.listed = listed;
            this.entries = this.tracks.filter(track => this.isListed(track))
                               .flatMap(track => track.entries)
                               .sort((a, b) => a.frame - b.frame);
        }
        const {entries} = this, frame = this.frame = this.cursor.frame;
        const here = firstIndex(entries.length, i => entries[i].frame >= frame);
        const past = firstIndex(entries.length, i => entries[i].frame > frame);
        const from = Math.max(here - 12, 0), to = Math.min(past + 12, here + MOST_LISTED);
        const rows = entries.slice(from, to).map(entry => this.makeRow(entry));
        const hidden = new Set(
            this.tracks.filter(track => !this.isListed(track) && Number(track.count(frame)) > 0)
                .map(track => track.name));
        const divider = html(
            'tr', {class: 'now'},
            html('td', {colspan: 4, class: 'wide'},
                 `frame ${frame}: ${past - here || 'nothing'} listed` +
                     (past > to ? `, of which the first ${to - here} follow` : ''),
                 html('small', {}, hidden.size ? ` (hidden: ${[...hidden].join(', ')})` : '')));
        const focused = this.body.contains(document.activeElement);
        rows.splice(here - from, 0, divider);
        this.body.replaceChildren(...rows);
        this.scroller.scrollTop = divider.offsetTop - this.scroller.clientHeight / 3;
        if (focused) {
            this.scroller.focus({preventScroll: true});
        }
    }
}
