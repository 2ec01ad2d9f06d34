// The plot of one metric, and the table that gives every metric's value at the cursor.

const MOST_METRICS_LISTED = 200;

class Metrics {
    /**
     * @param {Cursor} cursor
     * @param {RunsPart} part
     * @param {Map<string, (Series|null)[]>} series
     * @param {Log} log
     */
    constructor(cursor, part, series, log) {
        this.cursor = cursor;
        this.part = part;
        this.series = series;
        this.log = log;
        this.ranked = part.metrics.map(metric => ({metric, rank: this.rankOf(metric)}))
                          .sort((a, b) => a.rank - b.rank)
                          .map(each => each.metric);
        this.plot = new Plot(cursor, 230);
        this.choice =
            html('select', {'aria-label': 'What to plot'},
                 ...[...series.keys()].sort().map(value => html('option', {value}, value)));
        this.choice.onchange = () => cursor.view.set({plot: this.choice.value});
        this.help = html('small');
        this.plotElement =
            html('div', {class: 'chart'}, html('div', {class: 'tools'}, this.choice, this.help),
                 this.plot.element);
        this.filter = html(
            'input',
            {type: 'search', placeholder: 'Filter by name', 'aria-label': 'Filter the metrics'});
        this.filter.oninput = () => this.list();
        this.body = html('tbody');
        this.tableElement =
            html('div', {class: 'metrics'},
                 html('div', {class: 'tools'}, html('h3', {}, 'Values at the cursor'), this.filter),
                 html('div', {class: 'scroller'}, html('table', {}, this.body)));
        /** @type {(() => void)[]} */
        this.readers = [];
        this.plotted = this.picked = '';
        this.list();
        cursor.view.listeners.push(() => this.update());
    }

    /**
     * A counter may share a metric's name.
     * @param {Metric} metric
     */
    static keyOf(metric) {
        return metric.counter ? `work:${metric.name}` : metric.name;
    }

    /** @param {Metric} metric */
    linesOf(metric) {
        return this.series.get(Metrics.keyOf(metric)) || [];
    }

    /**
     * What differs soonest comes first, then what failed, then what changes.
     * @param {Metric} metric
     */
    rankOf(metric) {
        const failed =
            !metric.counter && this.part.failures.some(failure => failure.subject === metric.name);
        const changes = this.linesOf(metric).some(line => line && line.most > line.least);
        const busy =
            Math.min(Math.max(...this.linesOf(metric).map(line => line?.frames.length ?? 0)), 2);
        return metric.differs !== null && !metric.counter
                   ? metric.differs
                   : 2 ** 31 + (failed    ? 0
                                : changes ? (metric.counter ? 2 : 1)
                                          : 5 - busy);
    }

    /** @param {string} key */
    show(key) {
        const metric = this.part.metrics.find(each => Metrics.keyOf(each) === key);
        const failures = this.part.failures.filter(failure => failure.subject === key);
        const paired = this.part.labels.length > 1, colour = 'var(--bad)';
        const lines =
            (this.series.get(key) || [])
                .flatMap(
                    (series, side) =>
                        series
                            ? [{name: paired ? 'AB'[side] : key, series, colour: lineColour(side)}]
                            : []);
        const bounds = new Map(failures.slice(0, 6).flatMap(
            ({min, max}) => min === max ? [[`must equal ${spell(min ?? NaN)}`, min]] : [
                [`at least ${spell(min ?? NaN)}`, min], [`at most ${spell(max ?? NaN)}`, max]
            ]));
        const levels = [...bounds].flatMap(
            ([name, value]) => value === null || !metric ? [] : [{name, value, colour}]);
        const commands =
            this.log.tracks.filter(track => track.table.commands && track.frames.length <= FLOOD);
        const moments = [
            ...commands.flatMap(
                track => track.frames.map(frame => ({frame, kind: 'command', title: track.name}))),
            ...failures.map(({frame, test}) =>
                                ({frame, kind: 'failure', title: `Failed: ${test}`})),
            ...this.part.parting === undefined
                ? []
                : [{frame: this.part.parting, kind: 'parting', title: 'The worlds first differ'}],
        ];
        this.choice.value = key;
        this.help.textContent = metric ? metric.help : 'How many there were in each frame';
        this.plot.show(`${key} by frame`, {lines, levels, moments, unit: metric?.unit || ''});
    }

    /** @param {Metric} metric */
    makeRow(metric) {
        const key = Metrics.keyOf(metric), lines = this.linesOf(metric), {cursor} = this;
        const least = Math.min(...lines.map(line => line?.least ?? Infinity));
        const range = Math.max(...lines.map(line => line?.most ?? -Infinity)) - least;
        const paths =
            lines.flatMap((line, side) => line ? [svg('path', {
                              stroke: lineColour(side),
                              'vector-effect': 'non-scaling-stroke',
                              d: pathOf(line, frame => 100 * frame / Math.max(cursor.last, 1),
                                        value => 17 - 14 * ((value - least) / range || 0))
                          })]
                                               : []);
        const choose = button(key, metric.help, () => {
            cursor.view.set({plot: key});
            this.plotElement.scrollIntoView({block: 'nearest'});
        });
        const values =
            lines.map((_, side) => html('span', lines.length > 1 ? {class: `side-${side}`} : {}));
        const failed = this.part.failures.some(failure => failure.subject === key);
        const row = html(
            'tr', {'data-name': key},
            html('td', {class: failed ? 'bad' : ''}, choose,
                 metric.differs === null
                     ? ''
                     : html('small', {}, 'differs from ', cursor.link(metric.differs))),
            html('td', {class: 'spark'},
                 html('div', {class: 'lane'},
                      svg('svg',
                          {viewBox: '0 0 100 20', preserveAspectRatio: 'none', 'aria-hidden': true},
                          ...paths))),
            html('td', {class: 'n'}, ...values), html('td', {class: 'dim'}, metric.unit));
        this.readers.push(() => {
            const frame = cursor.frame;
            lines.forEach((line, side) => values[side].textContent =
                              line ? line.read(frame) : '\u2013');
            row.setAttribute('aria-current', String(key === this.plotted));
        });
        return row;
    }

    list() {
        const wanted = this.filter.value.trim().toLowerCase();
        const found =
            this.ranked.filter(metric => Metrics.keyOf(metric).toLowerCase().includes(wanted));
        const more = found.length - MOST_METRICS_LISTED;
        this.readers = [];
        this.body.replaceChildren(
            ...found.slice(0, MOST_METRICS_LISTED).map(metric => this.makeRow(metric)));
        if (more > 0 || found.length === 0) {
            this.body.append(html('tr', {},
                                  html('td', {colspan: 4, class: 'wide dim'},
                                       more > 0 ? `Filter to find the other ${more}.`
                                                : 'No metric has that in its name.')));
        }
        this.readers.forEach(read => read());
    }

    update() {
        const {view, frame, last} = this.cursor;
        const key =
            [
                view.get('plot'), this.part.plot || '',
                ...this.ranked.slice(0, 1).map(Metrics.keyOf),
                ...[...this.series.keys()].slice(0, 1)
            ].find(each => this.series.has(each)) ||
            '';
        if (key !== this.plotted) {
            this.show(this.plotted = key);
        }
        // Naming an entity in the picture brings up its metrics.
        if (view.get('pick') !== this.picked) {
            this.picked = view.get('pick');
            this.filter.value =
                this.picked && this.ranked.some(metric => metric.name.startsWith(this.picked + '.'))
                    ? this.picked + '.'
                    : '';
            this.list();
        }
        this.plotElement.hidden = !key;
        this.tableElement.style.setProperty('--at', `${100 * frame / Math.max(last, 1)}%`);
        this.readers.forEach(read => read());
    }
}
