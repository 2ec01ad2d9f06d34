// A part that shows one run, or two, under one frame cursor.

/** @param {View} view @param {RunsPart} part */
function showRuns(view, part) {
    /** @type {Map<string, (Series|null)[]>} */
    const series = new Map();
    for (const metric of part.metrics) {
        series.set(Metrics.keyOf(metric), metric.lines.map(line => line && new Series(line)));
    }
    const metricNames = new Set(series.keys());
    for (const table of part.tables.filter(each => !metricNames.has(each.name))) {
        const lines = series.get(table.name) || part.labels.map(() => null);
        lines[table.side] = new Series(table.counts);
        series.set(table.name, lines);
    }
    const cursor = new Cursor(view, 0, part.last, part.start);
    const log = new Log(cursor, part), metrics = new Metrics(cursor, part, series, log);
    const landmarks = [...part.failures.map(failure => failure.frame), part.parting ?? 0];
    cursor.addTransport(part.rate, () => [...log.moments(), ...landmarks].sort((a, b) => a - b));
    const viewer =
        part.scene ? [new Viewer(cursor, part, new World(unpackJson(part.scene), series)).element]
                   : [];
    const layout = !part.scene ? 'stage bare' : part.labels.length > 1 ? 'stage paired' : 'stage';
    return [
        cursor.element, html('div', {class: layout}, ...viewer, metrics.plotElement, log.element,
                             metrics.tableElement)
    ];
}
