// A benchmarked scenario's frame times, against their budgets.

/** @param {View} view @param {BenchPart} part */
function showBench(view, part) {
    if (part.timers.length === 0) {
        return [];
    }
    const budgets = part.budgets.filter(budget => budget.kind === 'timer');
    // A phase starts hidden, unless it has a budget, got worse or is blamed for a hitch.
    const named = new Set([
        ...budgets.map(budget => budget.name),
        ...part.comparisons.filter(row => row.verdict === 'worse').map(row => row.name),
        ...part.hitches.map(hitch => hitch.phase)
    ]);
    const lines = part.timers
                      .map(({name, line}) => ({
                               name,
                               series: new Series(line),
                               colour: '',
                               off: name.includes('.') && !named.has(name)
                           }))
                      .sort((a, b) => Number(a.off) - Number(b.off));
    lines.forEach((line, i) => line.colour = lineColour(i));
    const levels = budgets.map(({name, stat, limit}) => ({
                                   name: `budget: ${name} ${stat} ${spell(limit)} ms`,
                                   value: limit,
                                   line: name,
                                   colour: lines.find(line => line.name === name)?.colour || ''
                               }));
    const moments = part.hitches.map(({frame, phase}) =>
                                         ({frame, kind: 'failure', title: `A hitch in ${phase}`}));
    const {frames, values, most, last} = lines[0].series;
    const cursor = new Cursor(view, 1, last, frames[values.indexOf(most)] ?? 1);
    const plot = new Plot(cursor, 280);
    plot.show('Milliseconds by frame',
              {lines, levels, moments, unit: 'ms', digits: 4, fromZero: true});
    return [cursor.element, plot.element];
}
