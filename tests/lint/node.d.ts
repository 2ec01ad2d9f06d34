// What check_css.js uses of Node and of css-tree.
declare const process: {argv: string[], exitCode: number};

declare module 'fs' {
    function readFileSync(path: string, encoding: 'utf8'): string;
    function readdirSync(path: string): string[];
}

declare module 'css-tree' {
    interface Node {
        type: string;
        property: string;
        value: Node;
        loc: {start: {line: number}};
    }
    function parse(text: string, options: object): Node;
    function walk(tree: Node, visit: (node: Node) => void): void;
    function generate(node: Node): string;
    const lexer: {
        checkPropertyName(name: string): Error | undefined,
        matchProperty(name: string, value: Node): {error: Error | null},
    };
}
