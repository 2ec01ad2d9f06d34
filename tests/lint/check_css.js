// Checks style sheets: their syntax, each value against its property's grammar, and that each
// variable is defined or has a fallback. Usage: node check_css.js FILE...
'use strict';

const css = require('css-tree');
const fs = require('fs');

/**
 * @param {string} text
 * @param {string} elsewhere Source that may define variables too
 * @returns {string[]} Faults, each after its line number
 */
function faultsOf(text, elsewhere) {
    /** @type {string[]} */
    const faults = [];
    /** @param {{line: number, message: string}} error */
    const onParseError = error => faults.push(`${error.line}: ${error.message}`);
    css.walk(css.parse(text, {positions: true, onParseError}), node => {
        if (node.type !== 'Declaration' || node.property.startsWith('--')) {
            return;
        }
        const line = node.loc.start.line, value = css.generate(node.value);
        // A value with a variable in it cannot be matched before the variable is known.
        const error = value.includes('var(')
                          ? css.lexer.checkPropertyName(node.property)
                          : css.lexer.matchProperty(node.property, node.value).error;
        if (error) {
            faults.push(`${line}: ${node.property}: ${error.message}`);
        }
        for (const [, name] of value.matchAll(/var\((--[\w-]+)\)/g)) {
            if (!(text + elsewhere).includes(`${name}:`)) {
                faults.push(`${line}: ${name} is not defined`);
            }
        }
    });
    return faults;
}

for (const file of process.argv.slice(2)) {
    const folder = file.replace(/[^/]*$/, './');
    const markup = fs.readdirSync(folder)
                       .filter(name => /\.(c|css)$/.test(name))
                       .map(name => fs.readFileSync(folder + name, 'utf8'));
    for (const fault of faultsOf(fs.readFileSync(file, 'utf8'), markup.join(''))) {
        console.error(`${file}:${fault}`);
        process.exitCode = 1;
    }
}
